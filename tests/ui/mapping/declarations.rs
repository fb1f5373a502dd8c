#[omp::declare_target]
pub static mut COUNT: u32 = 0; //~ enabled code can write `COUNT` without it

#[omp::declare_target] //~ goes on a `static` or a `fn`
pub struct Plain;

#[omp::declare_target(link)] //~ `link` is for a `static`
pub fn linked() {}

#[omp::declare_target(indirect)] //~ take the function's address in the region
pub fn called_through_a_pointer() {}

#[omp::declare_target(enter(OTHER))] //~ applies to `TABLE` alone
pub static TABLE: [u8; 2] = [0; 2];

#[omp::declare_target]
pub static lower: u8 = 0; //~ upper case

omp::requires!(reverse_offload); //~ no device meets `reverse_offload`
