//! The ways in which solvers are written.

use crate::everywhere;

#[derive(Clone, omp::Map)]
struct Particle {
    position: i32,
    name: String,
}

impl Particle {
    fn advance(&mut self, by: i32) {
        self.position += by;
        self.name.make_ascii_uppercase();
    }
}

#[test]
#[omp::enable]
fn a_method_writes_the_element_of_its_iteration() {
    everywhere(|| {
        let mut particles = vec![Particle { position: 1, name: "p".into() }; 3];
        #[omp::target_data(map(tofrom: particles))]
        #[omp::target_teams_loop(map(present, alloc: particles))]
        for i in 0..3 {
            particles[i].advance(2);
        }
        assert_eq!((particles[2].position, &*particles[2].name), (3, "P"));
    });
}

#[omp::enable]
fn count(bins: &mut [u32], keys: &[usize]) {
    #[omp::target_teams_loop(reduction(+: bins))]
    for &key in keys {
        bins[key] += 1;
    }
    #[omp::target_teams_loop(reduction(+: bins[1..]), map(tofrom: bins[1..]))]
    for &key in keys {
        bins[key.max(1)] += 10;
    }
}

#[test]
fn a_slice_or_its_mapped_section_is_reduced() {
    everywhere(|| {
        let mut bins = [0; 3];
        count(&mut bins, &[0, 1, 2, 2]);
        assert_eq!(bins, [1, 21, 22]);
    });
}

#[omp::enable]
fn grow_past(limit: i32) -> Result<(Vec<i32>, usize), Vec<i32>> {
    let mut values = vec![0; 2];
    #[omp::target_data(map(tofrom: values))]
    {
        for step in 0..3 {
            let first = #[omp::target]
            {
                values[0] += 5;
                values[0]
            };
            if first > limit {
                return Ok((values, step));
            }
        }
        Err(values)
    }
}

#[test]
fn data_comes_back_before_it_is_moved_out() {
    everywhere(|| assert_eq!([grow_past(7), grow_past(99)], [Ok((vec![10, 0], 1)), Err(vec![15, 0])]));
}

trait Precision {
    type Real: Copy + Into<f64>;
}

struct Single;

impl Precision for Single {
    type Real = f32;
}

#[derive(omp::Map)]
struct Mesh<P: Precision> {
    widths: Vec<P::Real>,
}

#[derive(omp::Map)]
struct Problem<'a> {
    mesh: &'a Mesh<Single>,
    source: Option<&'a f32>,
    result: &'a mut (f32, bool),
}

macro_rules! last {
    ($array:ident) => {
        $array[$array.len() - 1]
    };
}

#[omp::declare_target]
static TABLE: Vec<f32> = Vec::new();

#[test]
#[omp::enable]
fn references_and_a_static_lead_to_buffers() {
    everywhere(|| {
        let (mesh, weights, mut result) = (Mesh { widths: vec![2.0] }, vec![0.0, 100.0], (0.0, false));
        let mut problem = Problem { mesh: &mesh, source: Some(&3.0), result: &mut result };
        TABLE = vec![10.0, 0.0];
        #[omp::target(map(problem))]
        {
            *problem.result = (problem.mesh.widths[0] * problem.source.unwrap() + TABLE[0] + last!(weights), true);
            TABLE[1] = 1.0;
        }
        assert_eq!((result, TABLE[1]), ((116.0, true), 1.0));
    });
}

fn elements(values: &mut [usize]) -> &mut [usize] {
    &mut values[1..]
}

#[test]
#[omp::enable]
fn macros_of_the_function_see_its_variables() {
    everywhere(|| {
        let (n, grid, mut all) = (2, [1, 2, 3, 4], [0; 3]);
        let (device, teams, tail) = (omp::default_device() as i32, 2u8, elements(&mut all));
        macro_rules! index {
            ($row:expr, $column:expr) => {
                $row * n + $column
            };
        }
        macro_rules! cell {
            ($row:expr) => {
                grid[index!($row, 1)]
            };
        }
        #[omp::target_teams_loop(device(device), num_teams(teams), thread_limit(4u32))]
        for value in tail {
            *value = cell!(0) + cell!(1);
        }
        assert_eq!(all, [0, 6, 6]);
    });
}

#[test]
#[omp::enable]
fn a_time_loop_inside_a_region_rotates_its_buffers() {
    everywhere(|| {
        let (mut old, mut now, mut next) = (vec![0; 2], vec![1; 2], vec![0; 2]);
        #[omp::target]
        for _ in 0..4 {
            next.fill(old[0] + now[1]);
            std::mem::swap(&mut old, &mut now);
            std::mem::swap(&mut now, &mut next);
        }
        assert_eq!([old, now, next], [[3; 2], [5; 2], [2; 2]]);
    });
}
