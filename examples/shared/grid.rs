//! Cells, lines of sight and paths.

use npc_mind::Shape;
use std::fmt;

use pathfinding::prelude::astar;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Cell {
    pub x: i16,
    pub y: i16,
}

pub const DIRECTIONS: [Cell; 4] =
    [Cell { x: 1, y: 0 }, Cell { x: 0, y: 1 }, Cell { x: -1, y: 0 }, Cell { x: 0, y: -1 }];

impl Cell {
    /// Its middle, on the inspector's map.
    pub fn on_map(self) -> [f32; 2] {
        [self.x.into(), self.y.into()]
    }

    /// A square of the inspector's backdrop.
    pub fn square(self, colour: [u8; 3]) -> Shape {
        let [x, y] = self.on_map();
        Shape::rectangle([x - 0.5, y - 0.5], [x + 0.5, y + 0.5]).coloured(colour)
    }

    pub fn plus(self, step: Self) -> Self {
        Self { x: self.x.saturating_add(step.x), y: self.y.saturating_add(step.y) }
    }

    /// The step that leads from here to `other`.
    pub fn towards(self, other: Self) -> Self {
        Self { x: other.x.saturating_sub(self.x), y: other.y.saturating_sub(self.y) }
    }

    pub fn distance(self, other: Self) -> u32 {
        u32::from(self.x.abs_diff(other.x)) + u32::from(self.y.abs_diff(other.y))
    }

    /// Whether `step` points less than a right angle away from this direction.
    pub fn agrees_with(self, step: Self) -> bool {
        i64::from(self.x) * i64::from(step.x) + i64::from(self.y) * i64::from(step.y) > 0
    }

    /// The cells on a straight line to `other`, without the two ends.
    pub fn line_to(self, other: Self) -> impl Iterator<Item = Self> {
        let span = self.towards(other);
        let steps = i64::from(span.x).abs().max(i64::from(span.y).abs());
        let part = move |whole: i16, step: i64| {
            (2 * i64::from(whole) * step + steps).div_euclid(2 * steps)
        };
        (1..steps).map(move |step| {
            self.plus(Self { x: part(span.x, step) as i16, y: part(span.y, step) as i16 })
        })
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tile {
    Wall,
    Floor,
    Door,
    /// Floor on which the thief is seen only from next to him.
    Shadow,
}

#[derive(Clone, Default)]
pub struct Grid {
    pub rows: Vec<Vec<Tile>>,
}

impl Grid {
    /// All but the floor, for the inspector's map.
    pub fn backdrop(&self) -> Vec<Shape> {
        let cells = (0..)
            .zip(&self.rows)
            .flat_map(|(y, row)| (0..).zip(row).map(move |(x, tile)| (Cell { x, y }, tile)));
        let squares = cells.filter_map(|(cell, tile)| match tile {
            Tile::Wall => Some(cell.square([58, 66, 86])),
            Tile::Door => Some(cell.square([122, 92, 54])),
            Tile::Shadow => Some(cell.square([8, 10, 14])),
            Tile::Floor => None,
        });
        squares.collect()
    }

    /// Everything outside the map is wall.
    pub fn tile(&self, cell: Cell) -> Tile {
        let row = usize::try_from(cell.y).ok().and_then(|y| self.rows.get(y));
        let tile = row.zip(usize::try_from(cell.x).ok()).and_then(|(row, x)| row.get(x));
        tile.copied().unwrap_or(Tile::Wall)
    }

    /// A shortest way through doors, last cell first, so that `pop` gives the next step.
    pub fn path(&self, from: Cell, to: Cell) -> Option<Vec<Cell>> {
        if self.tile(to) == Tile::Wall {
            return None;
        }
        let neighbours = |&cell: &Cell| {
            let cells = DIRECTIONS.into_iter().map(move |step| cell.plus(step));
            cells.filter(|&next| self.tile(next) != Tile::Wall).map(|next| (next, 1))
        };
        let (cells, _) = astar(&from, neighbours, |cell| cell.distance(to), |&cell| cell == to)?;
        Some(cells.into_iter().skip(1).rev().collect())
    }
}
