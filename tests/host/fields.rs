//! Constructs in methods, and other places that are reached through fields.

use omp_tests::on_each_team;

use crate::table;

#[derive(Clone, Copy, Default, PartialEq, Debug)]
struct Point {
    x: f64,
    y: f64,
}

#[derive(Default)]
struct Grid {
    n: usize,
    u: Vec<f64>,
    next: Vec<f64>,
    points: Vec<Point>,
    total: f64,
    steps: usize,
}

#[omp::enable]
impl Grid {
    fn new(n: usize) -> Self {
        let mut grid = Self { n, u: vec![0.0; n * n], next: vec![0.0; n * n], ..Self::default() };
        grid.points.resize(n, Point::default());
        #[omp::parallel_for]
        for i in 0..grid.n {
            grid.points[i].x = i as f64;
            for j in 0..grid.n {
                grid.u[i * grid.n + j] = 1.0;
            }
        }
        grid
    }

    fn at(&self, i: usize, j: usize) -> f64 {
        self.u[i * self.n + j]
    }

    fn trace(&self) -> f64 {
        let mut sum = 0.0;
        #[omp::parallel_for(reduction(+: sum))]
        for i in 0..self.n {
            sum += self.at(i, i);
        }
        sum
    }

    fn lift(&mut self) {
        #[omp::parallel_for(reduction(+: self.total))]
        for i in 0..self.points.len() {
            self.points[i].y = self.points[i].x + self.u[i];
            let point = &mut self.points[i];
            point.x *= 2.0;
            self.total += point.y;
        }
    }

    fn double(&mut self, steps: usize) {
        #[omp::parallel]
        while self.steps < steps {
            #[omp::for_loop(collapse(2))]
            for i in 0..self.n {
                for j in 0..self.n {
                    self.next[i * self.n + j] = 2.0 * self.u[j * self.n + i];
                }
            }
            #[omp::single]
            {
                std::mem::swap(&mut self.u, &mut self.next);
                self.steps += 1;
            }
        }
    }

    fn finish_step(&mut self) {
        std::mem::swap(&mut self.u, &mut self.next);
        self.steps += 1;
    }

    /// `self` is used whole too, so the region holds all of it.
    fn triple(&mut self, steps: usize) {
        #[omp::parallel]
        for _ in 0..steps {
            let corner = self.at(0, 0);
            #[omp::for_loop]
            for p in 0..self.n * self.n {
                self.next[p] = 2.0 * self.u[p];
            }
            #[omp::for_loop]
            for p in 0..self.next.len() {
                self.next[p] += corner;
            }
            #[omp::single]
            {
                self.finish_step();
                self.total = 0.0;
            }
            #[omp::for_loop(reduction(+: self.total))]
            for i in 0..self.n {
                self.total += self.u[i];
            }
        }
    }

    fn clear(&mut self) {
        let Self { u, next, n, .. } = self;
        #[omp::parallel_for]
        for i in 0..*n {
            for j in 0..*n {
                u[i * *n + j] = 0.0;
            }
            next[i * *n..(i + 1) * *n].fill(0.0);
        }
    }
}

#[test]
fn loops_write_some_fields_and_read_others() {
    on_each_team(|| {
        let mut grid = Grid::new(6);
        grid.lift();
        assert_eq!((grid.trace(), grid.total, grid.points[5]), (6.0, 21.0, Point { x: 10.0, y: 6.0 }));
        grid.clear();
        assert_eq!(grid.trace(), 0.0);
    });
}

#[test]
fn fields_change_hands_in_a_region() {
    on_each_team(|| {
        let mut grid = Grid::new(6);
        grid.double(3);
        grid.triple(2);
        assert_eq!((grid.u, grid.steps, grid.total), (vec![72.0; 36], 5, 432.0));
    });
}

#[test]
#[omp::enable]
fn one_level_of_a_hierarchy_is_written_from_another() {
    on_each_team(|| {
        let mut levels = table(3, |level| Grid { u: vec![1.0; 8 >> level], ..Grid::default() });
        for k in 1..3 {
            #[omp::parallel_for]
            for i in 0..levels[k].u.len() {
                levels[k].u[i] = levels[k - 1].u[2 * i] + levels[k - 1].u[2 * i + 1];
            }
        }
        assert_eq!(levels[2].u, [4.0; 2]);
        #[omp::parallel]
        for k in 0..3 {
            #[omp::for_loop]
            for i in 0..levels[k].u.len() {
                levels[k].u[i] += 1.0;
            }
        }
        for level in &mut levels {
            #[omp::parallel_for]
            for i in 0..level.u.len() {
                level.u[i] *= 2.0;
            }
        }
        assert_eq!(levels[2].u, [10.0; 2]);
    });
}

#[derive(Default)]
struct Mesh {
    offsets: Vec<usize>,
    values: Vec<usize>,
    scratch: Vec<usize>,
    log: Vec<usize>,
    last: usize,
    visits: usize,
    sum: usize,
    grid: ndarray::Array2<usize>,
}

#[omp::enable]
impl Mesh {
    fn with_every_right(&mut self) {
        #[omp::parallel_for(disjoint(self.values[self.offsets[i]..self.offsets[i + 1]]), private(self.scratch), lastprivate(self.last))]
        for i in 0..self.offsets.len() - 1 {
            self.scratch.push(i);
            for k in self.offsets[i]..self.offsets[i + 1] {
                self.values[k] = i;
            }
            self.last = i;
            #[omp::critical]
            self.log.push(i);
            #[omp::atomic]
            {
                self.visits += 1;
            }
        }
        #[omp::parallel(firstprivate(self.scratch))]
        {
            self.scratch.push(1);
            #[omp::for_loop(reduction(inscan, +: self.sum))]
            for k in 0..self.values.len() {
                self.sum += self.values[k];
                omp::scan!(inclusive(self.sum));
                self.values[k] = self.sum;
            }
            #[omp::for_loop(disjoint(self.grid))]
            for k in 0..self.grid.len() {
                self.grid[[k / 2, k % 2]] = self.values[k];
            }
            #[omp::sections]
            {
                #[omp::section]
                self.log.sort_unstable();
                #[omp::section]
                self.values.reverse();
            }
            #[omp::for_loop]
            for offset in &mut self.offsets {
                *offset += self.last;
            }
        }
    }
}

#[test]
fn fields_take_every_clause_and_right() {
    on_each_team(|| {
        let (offsets, grid) = (vec![0, 1, 4, 6], ndarray::Array2::zeros((3, 2)));
        let mut mesh = Mesh { offsets, values: vec![0; 6], grid, ..Mesh::default() };
        mesh.with_every_right();
        assert_eq!((mesh.values, mesh.log, mesh.offsets), (vec![7, 5, 3, 2, 1, 0], vec![0, 1, 2], vec![2, 3, 6, 8]));
        assert_eq!((mesh.scratch.len(), mesh.last, mesh.visits, mesh.sum, mesh.grid[[2, 0]]), (0, 2, 3, 7, 5));
    });
}
