//! The data clauses of combined constructs.

use crate::{assert_panics, everywhere, on_each_device};

#[test]
#[omp::enable]
fn a_loop_works_through_an_array_a_section_at_a_time() {
    everywhere(|| {
        let (x, mut y): (Vec<_>, _) = ((0..300).collect(), vec![0; 300]);
        for lo in (0..300).step_by(100) {
            #[omp::target_teams_loop(map(to: x[lo:100]), map(from: y[lo:100]))]
            for i in lo..lo + 100 {
                y[i] = 2 * x[i];
            }
            #[omp::target_data(map(y[lo..lo + 100]))]
            #[omp::target_teams_distribute_parallel_for(collapse(2))]
            for row in lo / 10..lo / 10 + 10 {
                for column in 0..10 {
                    y[row * 10 + column] += 1;
                }
            }
        }
        assert!(y.iter().zip(0..).all(|(y, i)| *y == 2 * i + 1));
    });
}

#[test]
#[omp::enable]
fn a_loop_cannot_leave_its_section() {
    everywhere(|| {
        let mut y = [0; 30];
        let mut fill = #[omp::target_teams_loop(map(y[10..20]))]
        |i: usize| y[i] = 1;
        assert_panics(&["index 9 of `y`"], || fill(9..20));
        assert_panics(&["index 20 of `y`"], || fill(10..21));
        fill(10..20);
        assert_eq!((y.iter().sum::<i32>(), y[10], y[19]), (10, 1, 1));
    });
}

#[test]
#[omp::enable]
fn private_copies_stay_on_the_device() {
    everywhere(|| {
        let (mut y, mut offset, mut last, mut sum) = (vec![0; 100], 5, 0, 1);
        let mut square;
        #[omp::target_teams_distribute_parallel_for(
            private(square), firstprivate(offset), lastprivate(last), reduction(+: sum), map(y), defaultmap(none)
        )]
        for i in 0..100 {
            square = i * i;
            offset |= 1;
            y[i] = square + offset;
            last = i;
            sum += i;
        }
        assert_eq!((y[9], offset, last, sum), (86, 5, 99, 4951));
    });
}

struct Field {
    cells: Vec<f32>,
    width: usize,
    on_device: bool,
    log: std::sync::Mutex<Vec<&'static str>>,
}

#[omp::enable]
impl Field {
    fn height(&self) -> usize {
        self.log.lock().unwrap().push("height");
        self.cells.len() / self.width
    }

    fn number(&mut self) -> f32 {
        let mut total = 0.0;
        #[omp::target_teams_loop(collapse(2), if(self.on_device), num_teams(self.height()), reduction(+: total))]
        for row in 0..self.height() {
            for column in 0..self.width {
                self.cells[row * self.width + column] = row as f32;
                total += 1.0;
            }
        }
        total
    }
}

#[test]
fn calls_in_clauses_and_loop_bounds_run_once_on_the_host() {
    everywhere(|| {
        let mut field = Field { cells: vec![0.0; 12], width: 4, on_device: true, log: Default::default() };
        assert_eq!((field.number(), field.cells[11]), (12.0, 2.0));
        assert_eq!(field.log.into_inner().unwrap(), ["height"; 2]);
    });
}

#[test]
#[omp::enable]
fn loop_bounds_read_resident_data() {
    on_each_device(|| {
        let (mut count, mut y) = ([0], vec![0; 500]);
        #[omp::target_data(map(to: count))]
        {
            #[omp::target]
            count.fill(400);
            #[omp::target_teams_loop]
            for i in 0..count[0] {
                y[i] = 1;
            }
        }
        assert_eq!(y.iter().sum::<i32>(), 400);
    });
}

#[test]
#[omp::enable]
fn iterator_chains_and_deep_data_cross_to_a_loop() {
    everywhere(|| {
        let (mut rows, weights) = (vec![vec![1; 3], vec![1; 5]], [10, 20]);
        let scale = |value: &mut i32, row: usize| *value *= weights[row];
        #[omp::target_teams_loop]
        for (row, (values, weight)) in rows.iter_mut().zip(&weights).enumerate() {
            values[0] = *weight;
            scale(&mut values[1], row);
        }
        assert_eq!(rows, [vec![10, 10, 1], vec![20, 20, 1, 1, 1]]);
    });
}

#[omp::declare_target]
static COEFFICIENTS: [u32; 3] = [0; 3];

#[test]
#[omp::enable]
fn every_thread_reads_a_static() {
    everywhere(|| {
        let mut y = vec![0; 200];
        COEFFICIENTS = [1, 2, 3];
        omp::target_update!(to(COEFFICIENTS));
        #[omp::target_teams_loop]
        for i in 0..200 {
            y[i] = COEFFICIENTS[i % 3];
        }
        assert_eq!(y[197..], [3, 1, 2]);
    });
}

#[omp::declare_target]
static SQUARES: [usize; 100] = [0; 100];

#[omp::declare_target]
static VISITS: u32 = 0;

#[test]
#[omp::enable]
fn threads_write_a_static_under_the_sharing_rights() {
    everywhere(|| {
        VISITS = 0;
        #[omp::target_teams_loop]
        for i in 0..SQUARES.len() {
            SQUARES[i] = i * i;
            #[omp::atomic]
            VISITS += 1;
        }
        #[omp::target_teams_distribute_parallel_for(map(always, from: VISITS), reduction(+: VISITS))]
        for i in 0..100 {
            VISITS += u32::from(SQUARES[i] == i * i);
        }
        assert_eq!(VISITS, 200);
    });
}
