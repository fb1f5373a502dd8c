//! Structs and enums with buffers: `derive(Map)` and hand-written mappers.

use crate::{assert_panics, everywhere, is_present, on_each_device};

#[derive(Clone, Debug, PartialEq, omp::Map)]
struct Series<T> {
    total: T,
    values: Vec<T>,
}

impl Series<i32> {
    fn of(values: &[i32]) -> Self {
        Self { total: 0, values: values.to_vec() }
    }

    fn accumulate(&mut self) {
        for value in &mut self.values {
            self.total += *value;
            *value = self.total;
        }
    }
}

#[derive(Debug, PartialEq, omp::Map)]
enum Tree {
    Empty,
    Leaf(f32),
    Branch { weight: Option<f32>, children: Vec<Tree> },
}

impl Tree {
    fn scale(&mut self, by: f32) {
        match self {
            Tree::Empty => *self = Tree::Leaf(by),
            Tree::Leaf(value) => *value *= by,
            Tree::Branch { weight, children } => {
                children.iter_mut().for_each(|it| it.scale(by * weight.unwrap_or(1.0)))
            }
        }
    }
}

#[derive(omp::Map)]
struct View<'a, const N: usize>(&'a [u8], [&'a mut [u8]; N]);

#[test]
#[omp::enable]
fn nested_buffers_go_and_come_back() {
    everywhere(|| {
        let mut all = vec![Series::of(&[1, 2, 3]), Series::of(&[]), Series::of(&[4])];
        let (address, mut first, mut second) = (all[0].values.as_ptr(), [0], [0, 0]);
        let mut view = View(&[5, 6], [&mut first, &mut second]);
        #[omp::target(map(all, view))]
        {
            all.iter_mut().for_each(Series::accumulate);
            view.1[1].copy_from_slice(view.0);
        }
        assert_eq!(all[0], Series { total: 6, values: vec![1, 3, 6] });
        assert_eq!((all[0].values.as_ptr(), all[2].total, second), (address, 4, [5, 6]));
    });
}

#[test]
#[omp::enable]
fn an_enum_may_change_between_variants_that_have_no_buffer() {
    #[derive(Debug, PartialEq, omp::Map)]
    enum Cell {
        Dead,
        Alive { age: u8 },
    }
    everywhere(|| {
        let mut cells = [Cell::Dead, Cell::Alive { age: 1 }];
        let mut tree = Tree::Branch { weight: Some(2.0), children: vec![Tree::Leaf(1.5), Tree::Empty] };
        #[omp::target(map(tree))]
        {
            cells.swap(0, 1);
            if let Tree::Branch { ref mut children, .. } = tree {
                children.swap(0, 1);
            }
        }
        tree.scale(1.0);
        assert_eq!(cells, [Cell::Alive { age: 1 }, Cell::Dead]);
        assert_eq!(tree, Tree::Branch { weight: Some(2.0), children: vec![Tree::Leaf(2.0), Tree::Leaf(3.0)] });
    });
}

#[test]
#[omp::enable]
fn buffers_cannot_trade_places_on_a_device() {
    on_each_device(|| {
        let mut rows = vec![vec![1], vec![2, 3]];
        assert_panics(&["`rows`", "swapped"], || {
            #[omp::target]
            {
                rows.swap(0, 1)
            }
        });
        let mut trees = vec![Tree::Empty, Tree::Branch { weight: None, children: vec![Tree::Empty] }];
        assert_panics(&["`trees`", "variant"], || {
            #[omp::target]
            {
                trees.swap(0, 1)
            }
        });
        assert!(rows[0] == [1] && trees[0] == Tree::Empty);
    });
}

#[omp::enable]
fn accumulate_all<const N: usize>() -> i32 {
    let mut all: [_; N] = std::array::from_fn(|k| Series::of(&[k as i32, 1]));
    #[omp::target_data(map(tofrom: all))]
    {
        #[omp::target]
        all.iter_mut().for_each(Series::accumulate);
    }
    assert!(!all.iter().any(|series| is_present(&series.values)) && !is_present(&all));
    all.iter().map(|series| series.total + series.values[1]).sum()
}

#[test]
fn functions_that_map_deeply_leave_nothing_behind() {
    on_each_device(|| assert_eq!([accumulate_all::<10>(), accumulate_all::<5>()], [110, 30]));
}

#[omp::enable]
fn resident_series() -> Series<i32> {
    let series = Series::of(&[1, 1]);
    omp::target_enter_data!(map(to: series));
    series
}

#[test]
#[omp::enable]
fn a_resident_struct_may_move_and_swap_its_buffers() {
    on_each_device(|| {
        let mut pair = vec![resident_series(), Series::of(&[5])];
        assert!(omp::target_is_present(&pair[0].values, omp::default_device()));
        #[omp::target_data(map(always, from: pair), map(to: pair[1..]))]
        {
            #[omp::target]
            pair[0].accumulate();
            let [first, second] = &mut pair[..] else { unreachable!() };
            std::mem::swap(&mut first.values, &mut second.values);
            #[omp::target]
            pair[1].accumulate();
        }
        omp::target_exit_data!(map(delete: pair[1]));
        assert_eq!(pair, [Series { total: 2, values: vec![5] }, Series { total: 3, values: vec![1, 3] }]);
    });
}

#[test]
#[omp::enable]
fn a_field_may_be_listed_while_the_region_uses_the_whole() {
    on_each_device(|| {
        let mut series = Series::of(&[1, 2]);
        #[omp::target(map(to: series.values))]
        series.accumulate();
        assert_eq!(series, Series { total: 3, values: vec![1, 2] });
    });
}

#[derive(Debug, PartialEq)]
struct Stack {
    height: usize,
    gain: u32,
    slots: Vec<u32>,
    name: String,
}

impl omp::Map for Stack {
    omp::map_fields!(height, to(gain), slots[..self.height], host(name));
}

struct ReadOnly;

impl omp::Map<ReadOnly> for Stack {
    omp::map_fields!(height, gain, to(slots), host(name));
}

impl Stack {
    fn amplify(&mut self) -> (usize, usize) {
        self.slots.iter_mut().for_each(|slot| *slot *= self.gain);
        self.gain += 1;
        (self.slots.len(), self.name.len())
    }
}

#[test]
#[omp::enable]
fn a_mapper_chooses_what_goes_and_what_comes_back() {
    on_each_device(|| {
        let mut stack = Stack { height: 2, gain: 2, slots: vec![1, 2, 3], name: "kept".to_owned() };
        assert_eq!(
            #[omp::target]
            {
                stack.amplify()
            },
            (2, 0)
        );
        assert_eq!((stack.gain, &stack.slots[..]), (2, &[2, 4, 3][..]));
        assert_eq!(
            #[omp::target(map(mapper(ReadOnly), tofrom: stack))]
            {
                stack.amplify()
            },
            (3, 0)
        );
        assert_eq!(stack, Stack { height: 2, gain: 3, slots: vec![2, 4, 3], name: "kept".to_owned() });
    });
}
