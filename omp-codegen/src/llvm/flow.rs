//! The control flow of one function.

use std::collections::HashMap;

use super::value::Value;

/// The blocks that the entry leads to, by number. The entry is the first.
pub struct Flow<'ctx> {
    pub blocks: Vec<Block<'ctx>>,
    numbers: HashMap<Value<'ctx>, usize>,
}

pub struct Block<'ctx> {
    pub instructions: Vec<Value<'ctx>>,
    pub successors: Vec<usize>,
    predecessors: Vec<usize>,
}

impl<'ctx> Flow<'ctx> {
    pub fn of(function: Value<'ctx>) -> Self {
        let mut labels = vec![function.blocks()[0]];
        let (mut blocks, mut numbers) = (Vec::new(), HashMap::from([(labels[0], 0)]));
        while let Some(label) = labels.get(blocks.len()) {
            let instructions = label.instructions();
            let targets = instructions.last().map(|last| last.operands()).unwrap_or_default();
            let number = |target| {
                *numbers.entry(target).or_insert_with(|| {
                    labels.push(target);
                    labels.len() - 1
                })
            };
            let successors = targets.into_iter().filter(|target| target.is_block()).map(number).collect();
            blocks.push(Block { instructions, successors, predecessors: Vec::new() });
        }
        for number in 0..blocks.len() {
            blocks[number].successors.clone().into_iter().for_each(|next| blocks[next].predecessors.push(number));
        }
        Self { blocks, numbers }
    }

    pub fn instructions(&self) -> impl Iterator<Item = Value<'ctx>> {
        self.blocks.iter().flat_map(|block| block.instructions.iter().copied())
    }

    /// The block of an instruction, unless nothing leads there.
    pub fn block_of(&self, instruction: Value<'ctx>) -> Option<usize> {
        self.numbers.get(&instruction.block()).copied()
    }

    /// Drops the edges to the blocks from which no path leads to an instruction that `matters`.
    pub fn keep_paths_to(&mut self, matters: impl Fn(Value<'ctx>) -> bool) {
        let ends =
            (0..self.blocks.len()).filter(|&block| self.blocks[block].instructions.iter().any(|it| matters(*it)));
        let mut is_kept = vec![false; self.blocks.len()];
        self.backwards_from(ends.collect()).into_iter().for_each(|block| is_kept[block] = true);
        for block in &mut self.blocks {
            block.successors.retain(|&next| is_kept[next]);
        }
        for (block, _) in self.blocks.iter_mut().zip(is_kept).filter(|(_, is_kept)| !is_kept) {
            block.predecessors.clear();
        }
    }

    /// The blocks that lead to `ends`, in the postorder of a search against the edges.
    fn backwards_from(&self, ends: Vec<usize>) -> Vec<usize> {
        let (mut is_seen, mut order) = (vec![false; self.blocks.len()], Vec::new());
        let mut pending: Vec<_> = ends.into_iter().map(|block| (block, false)).collect();
        while let Some((block, is_finished)) = pending.pop() {
            if is_finished {
                order.push(block);
            } else if !std::mem::replace(&mut is_seen[block], true) {
                pending.push((block, true));
                pending.extend(self.blocks[block].predecessors.iter().map(|&before| (before, false)));
            }
        }
        order
    }

    /// For each block, the first that all paths from it pass: its immediate post-dominator, by the algorithm of Cooper,
    /// Harvey and Kennedy.
    pub fn meeting_points(&self) -> Vec<Option<usize>> {
        let exit = self.blocks.len();
        let order = self.backwards_from((0..exit).filter(|&block| self.blocks[block].successors.is_empty()).collect());
        let mut rank = vec![exit; exit + 1];
        order.iter().enumerate().for_each(|(place, &block)| rank[block] = place);
        let mut points = vec![None; exit + 1];
        points[exit] = Some(exit);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &block in order.iter().rev() {
                let common = |mut a: usize, mut b: usize| {
                    while a != b {
                        let earlier = if rank[a] < rank[b] { &mut a } else { &mut b };
                        *earlier = points[*earlier].unwrap_or(exit);
                    }
                    a
                };
                let known = self.blocks[block].successors.iter().copied().filter(|&next| points[next].is_some());
                let point = known.reduce(common).or(Some(exit));
                has_changed |= std::mem::replace(&mut points[block], point) != point;
            }
        }
        points.into_iter().map(|point| point.filter(|&point| point != exit)).collect()
    }

    /// The blocks on the paths that leave `start`, until they come to `end`.
    pub fn between(&self, start: usize, end: Option<usize>) -> Vec<usize> {
        let (mut is_seen, mut pending) = (vec![false; self.blocks.len()], vec![start]);
        while let Some(block) = pending.pop() {
            let is_new = |next: &usize| Some(*next) != end && !std::mem::replace(&mut is_seen[*next], true);
            pending.extend(self.blocks[block].successors.iter().copied().filter(is_new));
        }
        (0..self.blocks.len()).filter(|&block| is_seen[block]).collect()
    }
}
