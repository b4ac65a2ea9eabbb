use crate::builds;
use lanebench_guest::{Function, Routine};
use lanebench_measure::{
    ModuleError,
    module::{Exports, Memory, Native},
};
use lanebench_model::Size;

#[test]
fn a_host_refuses_to_run_what_is_not_prepared() {
    for mut build in builds::all() {
        let module = &mut build.module;
        module.prepare(0, Size::Count(100)).unwrap();
        let result = module.run(Routine::Case(999), 0, 1);
        assert!(matches!(result, Err(ModuleError::CaseOutOfRange { index: 999, .. })));
        assert_eq!(
            module.write_input(&[0; 401]),
            Err(ModuleError::InputTooLong { length: 401, max_length: 400 })
        );
        module.release().unwrap();
        assert_eq!(module.run(Routine::Case(0), 0, 1), Err(ModuleError::NotPrepared));
        assert_eq!(
            module.prepare(0, Size::Count(0)),
            Err(ModuleError::UnsupportedSize { experiment: 0, size: Size::Count(0) })
        );
    }
}

#[test]
fn a_guest_that_is_run_after_its_release_touches_no_memory() {
    // SAFETY: it is the entry point that `export_module!` made.
    let mut raw = unsafe { Native::new(lanebench_kernels::lanebench_dispatch) };
    assert_eq!(raw.call(Function::Prepare, &[0, 1 << 24, 0]), Ok(1));
    let at = raw.call(Function::Output, &[]).unwrap();
    let [start, length] = raw.span(at).unwrap();
    assert_eq!(length, 4);
    // The 64 MB go back to the system, so a dangling pointer would fault.
    for function in [Function::Release, Function::Run, Function::Reset, Function::SetOffsets] {
        raw.call(function, &[0, 1]).unwrap();
    }
    assert!(raw.read(start, &mut [0; 4]).is_err());
}

#[cfg(feature = "test-wasm")]
#[test]
fn a_module_of_another_interface_version_is_refused_with_the_remedy() {
    use lanebench_measure::{Module, module::Interpreted};
    for (version, remedy) in [(1, "export it again"), (3, "newer lanebench")] {
        let text = format!(
            r#"(module (memory (export "memory") 1)
                (func (export "lanebench_version") (result i32) (i32.const {version})))"#
        );
        let exports = Interpreted::new(&wat::parse_str(text).unwrap()).unwrap();
        let message = Module::new(exports).err().unwrap().to_string();
        assert!(message.contains(&format!("version {version}")), "{message}");
        assert!(message.contains(remedy), "{message}");
    }
}
