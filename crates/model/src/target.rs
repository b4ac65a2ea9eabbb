use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// What a case was compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Target {
    Wasm,
    WasmSimd128,
    X64,
    X64Sse42,
    X64Avx2,
    X64Avx512,
    Arm64,
    Arm64Neon,
}

impl Target {
    pub const ALL: [Self; 8] = [
        Self::Wasm,
        Self::WasmSimd128,
        Self::X64,
        Self::X64Sse42,
        Self::X64Avx2,
        Self::X64Avx512,
        Self::Arm64,
        Self::Arm64Neon,
    ];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Wasm => "wasm",
            Self::WasmSimd128 => "wasm-simd128",
            Self::X64 => "x64",
            Self::X64Sse42 => "x64-sse4.2",
            Self::X64Avx2 => "x64-avx2",
            Self::X64Avx512 => "x64-avx512",
            Self::Arm64 => "arm64",
            Self::Arm64Neon => "arm64-neon",
        }
    }

    /// The width of its vectors, or 0 for a target with no vector level.
    pub const fn vector_bits(self) -> u16 {
        match self {
            Self::Wasm | Self::X64 | Self::Arm64 => 0,
            Self::WasmSimd128 | Self::X64Sse42 | Self::Arm64Neon => 128,
            Self::X64Avx2 => 256,
            Self::X64Avx512 => 512,
        }
    }

    pub const fn architecture(self) -> Architecture {
        match self {
            Self::Wasm | Self::WasmSimd128 => Architecture::Wasm,
            Self::X64 | Self::X64Sse42 | Self::X64Avx2 | Self::X64Avx512 => Architecture::X64,
            Self::Arm64 | Self::Arm64Neon => Architecture::Arm64,
        }
    }

    pub const fn is_wasm(self) -> bool {
        matches!(self.architecture(), Architecture::Wasm)
    }

    /// Its CPU features, as rustc names them.
    pub const fn features(self) -> &'static str {
        macro_rules! by_level {
            ($($level:ident: $features:literal,)*) => {
                match self {
                    $(Self::$level => $features,)*
                    Self::WasmSimd128 => "simd128",
                    Self::Wasm | Self::X64 | Self::Arm64 | Self::Arm64Neon => "",
                }
            };
        }
        crate::with_x64_levels!(by_level)
    }
}

/// Calls a macro with each x64 vector level and its features, as `target_feature` needs a literal.
#[macro_export]
macro_rules! with_x64_levels {
    ($callback:ident) => {
        $callback! {
            X64Sse42: "cmpxchg16b,fxsr,popcnt,sse4.2",
            X64Avx2: "avx2,bmi1,bmi2,cmpxchg16b,f16c,fma,fxsr,lzcnt,movbe,popcnt,xsave",
            X64Avx512: "adx,aes,avx512bitalg,avx512bw,avx512cd,avx512dq,avx512f,avx512ifma,\
                avx512vbmi,avx512vbmi2,avx512vl,avx512vnni,avx512vpopcntdq,bmi1,bmi2,cmpxchg16b,fma,\
                fxsr,gfni,lzcnt,movbe,pclmulqdq,popcnt,rdrand,rdseed,sha,vaes,vpclmulqdq,xsave,\
                xsavec,xsaveopt,xsaves",
        }
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Architecture {
    Wasm,
    X64,
    Arm64,
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Target {
    type Err = UnknownTarget;

    fn from_str(text: &str) -> Result<Self, UnknownTarget> {
        let target = Self::ALL.into_iter().find(|target| target.name().eq_ignore_ascii_case(text));
        target.ok_or_else(|| UnknownTarget { name: text.to_owned() })
    }
}

crate::serde_helpers::convert_via_string!(Target);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("no target is named {name:?}; there are {}", Target::ALL.map(Target::name).join(", "))]
pub struct UnknownTarget {
    pub name: String,
}
