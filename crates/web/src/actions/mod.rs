//! What a reader can do from more than one place.

pub mod import;
pub mod marks;
pub mod own_code;
