#[omp::enable]
fn thirty_three_levels() {
    #[omp::taskgroup] #[omp::taskgroup] #[omp::taskgroup] #[omp::taskgroup]
    #[omp::taskgroup] #[omp::taskgroup] #[omp::taskgroup] #[omp::taskgroup]
    #[omp::taskgroup] #[omp::taskgroup] #[omp::taskgroup] #[omp::taskgroup]
    #[omp::taskgroup] #[omp::taskgroup] #[omp::taskgroup] #[omp::taskgroup]
    #[omp::taskgroup] #[omp::taskgroup] #[omp::taskgroup] #[omp::taskgroup]
    #[omp::taskgroup] #[omp::taskgroup] #[omp::taskgroup] #[omp::taskgroup]
    #[omp::taskgroup] #[omp::taskgroup] #[omp::taskgroup] #[omp::taskgroup]
    #[omp::taskgroup] #[omp::taskgroup] #[omp::taskgroup] #[omp::taskgroup]
    #[omp::taskgroup] //~ directives nest at most 32 deep
    {}
}
