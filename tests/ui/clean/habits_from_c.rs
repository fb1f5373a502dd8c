#[omp::enable]
fn ported(a: &mut [f64], n: usize, hint: u32) {
    #[omp::directive(#pragma omp parallel for private(i,j) shared(a) schedule(static,4))]
    for i in 0..n {
        for j in 0..n {
            a[i * n + j] = 0.0;
        }
    }
    #[omp::directive(critical (update) hint(omp_sync_hint_contended))]
    #[omp::critical(hint(hint))]
    {}
    #[omp::directive(target map(tofrom:a[:n]))]
    {
        a[0] = 1.0;
    }
}
