//! What the fuzz targets share. The property tests include these files too.

pub mod outputs;
pub mod promises;
