#![forbid(unsafe_code)]

#[omp::declare_target]
static GAIN: f32 = 1.0;

#[derive(omp::Map)]
struct Field {
    values: Vec<f32>,
    step: f32,
}

#[omp::enable]
fn solve(x: &[f32], field: &mut Field, n: usize) -> f32 {
    let (mut sum, mut y) = (0.0, vec![0.0f32; n]);
    omp::target_enter_data!(map(to: x[0:n]));
    #[omp::target_data(map(tofrom: y))]
    {
        #[omp::target_teams_distribute_parallel_for(reduction(+: sum), num_teams(4))]
        for i in 0..n {
            y[i] += GAIN * x[i] * field.step;
            sum += y[i];
        }
        omp::target_update!(from(y[..1]));
    }
    omp::target_exit_data!(map(release: x[0:n]));
    #[omp::target]
    {
        field.values[0] = y[0];
    }
    sum
}
