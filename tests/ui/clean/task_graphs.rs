#![forbid(unsafe_code)]

#[omp::enable]
fn graph(tiles: &mut [[f64; 4]]) -> f64 {
    let mut sum = 0.0;
    #[omp::parallel]
    #[omp::single]
    for i in 1..tiles.len() {
        #[omp::task(depend(in: tiles[i - 1]), depend(inout: tiles[i]), priority(1))]
        {
            tiles[i][0] += tiles[i - 1][0];
        }
    }
    #[omp::taskloop(grainsize(8), reduction(+: sum))]
    for i in 0..tiles.len() {
        tiles[i][1] = 1.0;
        sum += tiles[i][0];
    }
    #[omp::taskgroup(task_reduction(+: sum))]
    for k in 0..4 {
        #[omp::task(in_reduction(+: sum))]
        {
            sum += f64::from(k);
        }
    }
    sum
}
