//! With the feature `simd-only`, directives give their results and start no thread or device.

use std::thread;

#[test]
#[omp::enable]
fn everything_runs_on_the_calling_thread() {
    let variables = [("OMP_NUM_THREADS", "4"), ("OMP_EMULATED_DEVICES", "1")];
    omp_tests::with_env(&variables, || {
        let count_threads = || std::fs::read_dir("/proc/self/task").map_or(0, Iterator::count);
        let (caller, threads_before) = (thread::current().id(), count_threads());
        let (mut x, mut sum) = (vec![0.0; 1000], 0.0);
        #[omp::parallel_for_simd(num_threads(3))]
        for i in 0..x.len() {
            x[i] = i as f64;
        }
        #[omp::parallel]
        {
            omp::barrier!();
            assert_eq!((thread::current().id(), omp::num_threads()), (caller, 1));
        }
        #[omp::task]
        assert_eq!(thread::current().id(), caller);
        omp::taskwait!();
        #[omp::target_teams_loop(num_teams(2), reduction(+: sum))]
        for i in 0..x.len() {
            sum += x[i];
        }
        assert_eq!((sum, omp::num_devices(), count_threads()), (499_500.0, 0, threads_before));
    });
}
