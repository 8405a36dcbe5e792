//! The shapes at which tilings go wrong.

use std::collections::BTreeSet;

use asctwin_arch::{BLOCK_BYTES, Chip, DType, REPEAT_BYTES, Space};
use asctwin_compare::Shape;

use crate::tiling::Tiling;

const PRIMES: [usize; 8] = [2, 3, 5, 7, 97, 1009, 10_007, 100_003];
/// How many of the numbers in the tiling data are taken for the sizes of tiles.
const MOST_TILES: usize = 4;
/// The size of the other axes while one is varied: small, and no divisor of a block.
const OTHER_AXES: usize = 3;

pub struct Landmarks<'a> {
    pub dtype: DType,
    pub chip: &'a Chip,
    /// What the operator chose for the case's own shape.
    pub tiling: &'a Tiling,
}

fn around(size: usize) -> [usize; 3] {
    [size.saturating_sub(1), size, size + 1]
}

impl Landmarks<'_> {
    fn elements_in(&self, bytes: u64) -> usize {
        (bytes * 8 / u64::from(self.dtype.bits())) as usize
    }

    /// Tiling data has no names, so any of its numbers that fills whole blocks and fits in UB may be a tile.
    fn tiles(&self) -> Vec<usize> {
        let (block, buffer) = (self.elements_in(BLOCK_BYTES), self.elements_in(self.chip.size_of(Space::Ub)));
        let numbers = self.tiling.data.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word) as usize);
        let tiles: BTreeSet<_> = numbers.filter(|size| (block..=buffer).contains(size) && size % block == 0).collect();
        tiles.into_iter().rev().take(MOST_TILES).collect()
    }

    /// The edges of one core's work.
    fn small_sizes(&self) -> BTreeSet<usize> {
        let edges = [self.elements_in(BLOCK_BYTES), self.elements_in(REPEAT_BYTES), self.chip.vector_cores as usize];
        let edges = edges.into_iter().chain([self.tiling.blocks as usize]).flat_map(around);
        edges.chain([1]).chain(PRIMES.into_iter().filter(|&prime| prime < 2000)).filter(|&size| size > 0).collect()
    }

    /// Those, and the edges of tiles and of all cores' shares.
    fn sizes(&self) -> BTreeSet<usize> {
        let (block, cores) = (self.elements_in(BLOCK_BYTES), self.chip.vector_cores as usize);
        let blocks = (self.tiling.blocks as usize).max(1);
        let tiles = self.tiles();
        let shares = tiles.iter().flat_map(|tile| [tile * blocks - 1, tile * blocks + 1, (2 * tile + block) * blocks]);
        let edges = tiles.iter().copied().chain([block * blocks, block * cores, 1024, 4096]).flat_map(around);
        // One instruction repeats 255 times at most, and one copy's row has 65535 bytes in its short form.
        let limits = [255 * self.elements_in(REPEAT_BYTES) + 1, (1 << 16) + 1];
        self.small_sizes().into_iter().chain(edges).chain(shares).chain(limits).chain(PRIMES).collect()
    }

    /// Flat shapes if the rank may change, and each axis of `base` in turn. None is larger than `most` but `base`.
    pub fn shapes(&self, base: &Shape, any_rank: bool, most: usize) -> Vec<Shape> {
        let mut shapes = BTreeSet::from([Shape(vec![1; base.len()])]);
        if any_rank {
            shapes.extend(self.sizes().into_iter().map(|size| Shape(vec![size])));
        }
        let small = Shape(base.iter().map(|&size| size.min(OTHER_AXES)).collect());
        for axis in (0..base.len()).filter(|&axis| base[axis] > 1 || base.elements() == 1) {
            let with = |others: &Shape, size: usize| {
                let mut shape = others.clone();
                shape[axis] = size;
                shape
            };
            let sizes = if axis + 1 == base.len() && !any_rank { self.sizes() } else { self.small_sizes() };
            shapes.extend(sizes.into_iter().map(|size| with(&small, size)));
            // An operator may need the other axes as they are, or whole blocks in them.
            shapes.extend([1, OTHER_AXES].into_iter().chain(around(base[axis])).map(|size| with(base, size)));
        }
        shapes.retain(|shape| (1..=most.max(base.elements())).contains(&shape.elements()));
        shapes.insert(base.clone());
        let mut shapes: Vec<_> = shapes.into_iter().collect();
        shapes.sort_by_key(|shape| (shape.elements(), shape.len()));
        shapes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shapes_lie_around_a_block_the_cores_and_the_operators_own_tile() {
        let tiling = Tiling { blocks: 8, data: [7_u32, 4800].map(u32::to_le_bytes).concat(), ..Tiling::default() };
        let landmarks = Landmarks { dtype: DType::F16, chip: Chip::default_chip(), tiling: &tiling };
        let flat = landmarks.shapes(&Shape(vec![64, 64]), true, 50_000);
        for size in [1, 15, 16, 17, 47, 49, 97, 4799, 4801, 38_401] {
            assert!(flat.contains(&Shape(vec![size])), "{size}");
        }
        assert!(flat.contains(&Shape(vec![3, 17])) && flat.iter().all(|shape| shape.elements() <= 50_000));
        assert!(landmarks.shapes(&Shape(vec![64, 64]), false, 50_000).iter().all(|shape| shape.len() == 2));
    }
}
