#[omp::enable]
fn too_wide(mut x: u128) {
    #[omp::atomic]
    x += 1; //~ `atomic` cannot act on a `u128`
}

fn replace<T>(_: &mut T, value: T) -> T {
    value
}

#[omp::enable]
fn another_replace(mut x: u32) -> u32 {
    #[omp::atomic(capture)]
    let old = replace(&mut x, 1); //~ mismatched types
    old
}
