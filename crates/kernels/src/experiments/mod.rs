use crate::harness::AnyExperiment;

macro_rules! experiments {
    ($($folder:ident,)*) => {
        $(mod $folder;)*

        /// Every experiment, with the name of its folder.
        pub fn all() -> Vec<(&'static str, AnyExperiment)> {
            let mut all = Vec::new();
            $(all.extend($folder::experiments().into_iter().map(|it| (stringify!($folder), it)));)*
            all
        }
    };
}

// One line a folder, in the order of the suite.
experiments! {
    sum,
    sum_index,
    sum_alignment,
    map,
    shuffle,
    bitwise,
    bit_counts,
    fill,
    float_sum,
    branches,
    prefix_sum,
    cache_size,
    matrix_order,
    struct_layout,
    data_alignment,
    histogram,
    mandelbrot,
    wavelet,
    selftest,
}
