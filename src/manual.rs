//! The pages of the manual, so that their snippets run as tests.

macro_rules! pages {
    ($($name:ident $file:literal)*) => {$(
        #[doc = include_str!(concat!("../docs/", $file))]
        mod $name {}
    )*};
}

pages! {
    readme "../README.md"
    devices "devices.md"
    environment "environment.md"
    from_c_and_fortran "from-c-and-fortran.md"
    from_rayon "from-rayon.md"
    mapping "mapping.md"
    sharing "sharing.md"
    tasks "tasks.md"
}
