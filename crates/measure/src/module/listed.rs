use super::{Module, ModuleError, Native};
use lanebench_explain::{
    CaseListing,
    native::{self, Observed},
    wasm::WasmFile,
};
use lanebench_guest::Dispatch;

/// A module whose code can be read.
pub struct Listed {
    pub module: Module,
    /// `None` where the code is in this process.
    file: Option<WasmFile>,
}

impl Listed {
    /// # Safety
    /// As for [`Native::new`].
    pub unsafe fn native(dispatch: Dispatch) -> Result<Self, ModuleError> {
        // SAFETY: the caller guarantees the precondition of `Native::new`.
        Ok(Self { module: Module::new(unsafe { Native::new(dispatch) })?, file: None })
    }

    #[cfg(feature = "interpreter")]
    pub fn interpreted(bytes: &[u8]) -> Result<Self, ModuleError> {
        let file =
            WasmFile::parse(bytes).map_err(|error| ModuleError::Foreign(error.to_string()))?;
        Ok(Self { module: Module::new(super::Interpreted::new(bytes)?)?, file: Some(file) })
    }

    pub fn listing(&mut self, experiment: usize, case: u32) -> Result<CaseListing, ModuleError> {
        self.observed_listing(experiment, case, &Observed::default())
    }

    pub fn observed_listing(
        &mut self,
        experiment: usize,
        case: u32,
        observed: &Observed,
    ) -> Result<CaseListing, ModuleError> {
        let starts = self.module.code(experiment, case)?;
        let info = &self.module.description().experiments[experiment].cases[case as usize];
        let Some(file) = &self.file else {
            let space = native::AddressSpace::of_this_process();
            return Ok(native::listing(&space, &info.variant, info.target, &starts, observed));
        };
        let functions = starts.iter().map(|&start| {
            file.pointed_to(start as u32).map_err(|error| ModuleError::Foreign(error.to_string()))
        });
        Ok(file.listing(&info.variant, info.target, functions.collect::<Result<_, _>>()?, None))
    }

    /// Each experiment's name, and the listings of its cases.
    pub fn all_listings(&mut self) -> Result<Vec<(String, Vec<CaseListing>)>, ModuleError> {
        let experiments = self.module.description().experiments.clone().into_iter().enumerate();
        let all = experiments.map(|(index, info)| {
            let listings = (0..info.cases.len() as u32).map(|case| self.listing(index, case));
            Ok((info.name, listings.collect::<Result<_, _>>()?))
        });
        all.collect()
    }
}
