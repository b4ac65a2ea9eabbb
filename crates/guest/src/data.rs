//! The kinds of data that a user's functions can be given.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "lanebench-serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "lanebench-serde", serde(rename_all = "kebab-case"))]
pub enum InputDistribution {
    /// Any bits for integers, and above 0 and at most 1 for floats.
    Random,
    Text,
    /// Random, and the same in every argument.
    Equal,
    Small,
    Sorted,
    Zeros,
    /// Random, with floats from −1 to 1.
    Signed,
    /// Equal but for the last element.
    NearlyEqual,
    /// All below 0, where the type can be.
    Negative,
    /// Small but for one element.
    PeakFirst,
    PeakLast,
}

impl InputDistribution {
    /// The most realistic first.
    pub const ALL: [Self; 11] = [
        Self::Random,
        Self::Text,
        Self::Equal,
        Self::Small,
        Self::Sorted,
        Self::Zeros,
        Self::Signed,
        Self::NearlyEqual,
        Self::Negative,
        Self::PeakFirst,
        Self::PeakLast,
    ];

    pub fn name(self) -> &'static str {
        [
            "random",
            "text",
            "equal",
            "small",
            "sorted",
            "zeros",
            "signed",
            "nearly-equal",
            "negative",
            "peak-first",
            "peak-last",
        ][self as usize]
    }
}

/// What a host asks of a guest that makes its own arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataPlan {
    pub data: InputDistribution,
    /// Calls take turns through this many sets of arguments.
    pub versions: u32,
    /// They all hold the same values, so they differ from one set only in the memory they take.
    pub is_repeated: bool,
    /// What is behind a `&mut` starts from other values.
    pub is_scrambled: bool,
    /// What is behind a `&mut` is only written to, so it needs no restoring between calls.
    pub keeps_destination: bool,
    /// A panic here is no fault of the user's, so it prints nothing.
    pub is_quiet: bool,
}

impl DataPlan {
    pub const fn of(data: InputDistribution) -> Self {
        Self {
            data,
            versions: 1,
            is_repeated: false,
            is_scrambled: false,
            keeps_destination: false,
            is_quiet: false,
        }
    }

    pub fn to_numbers(self) -> [u32; 3] {
        let flags = [self.is_repeated, self.is_scrambled, self.keeps_destination, self.is_quiet];
        [
            self.data as u32,
            self.versions,
            flags.iter().rfold(0, |all, &flag| all << 1 | u32::from(flag)),
        ]
    }

    pub fn from_numbers([data, versions, flags]: [usize; 3]) -> Self {
        let [is_repeated, is_scrambled, keeps_destination, is_quiet] =
            [1, 2, 4, 8].map(|bit| flags & bit != 0);
        let (data, versions) = (InputDistribution::ALL[data], versions.max(1) as u32);
        Self { data, versions, is_repeated, is_scrambled, keeps_destination, is_quiet }
    }
}

/// What starts each run of values in an output, before their width in bytes and their count.
pub mod tag {
    pub const SIGNED: u8 = b'i';
    pub const UNSIGNED: u8 = b'u';
    pub const FLOAT: u8 = b'f';
    /// Of the sequence that follows.
    pub const LENGTH: u8 = b'n';
    pub const TEXT: u8 = b't';
    /// Text from `Debug` or `Display`, in which floats need only come close.
    pub const PRINTED: u8 = b'p';
    pub const HEADER_BYTES: usize = 6;
}
