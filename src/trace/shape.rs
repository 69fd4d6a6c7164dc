//! What the inspector's map shows.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

const MOST_POINTS: usize = 1024;

/// Something on the inspector's map, in the game's own units, with `y` growing down the screen.
///
/// A task shows one with [`TaskContext::draw`](crate::TaskContext::draw), and the host with
/// [`Recorder::set_backdrop`](crate::Recorder::set_backdrop).
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub(crate) figure: Figure,
    pub(crate) colour: Option<[u8; 3]>,
}

/// `viewer/types.d.ts` has the same names.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Figure {
    Path { points: Vec<[f32; 2]> },
    Circle { at: [f32; 2], radius: f32 },
    Cone { at: [f32; 2], towards: [f32; 2], angle: f32, reach: f32 },
    Rectangle { from: [f32; 2], to: [f32; 2] },
    Image { from: [f32; 2], to: [f32; 2], base64: String },
}

impl Shape {
    /// A line through the first 1,024 of `points`.
    pub fn path(points: impl IntoIterator<Item = [f32; 2]>) -> Self {
        Self::of(Figure::Path { points: points.into_iter().take(MOST_POINTS).collect() })
    }

    /// A circle, as for a place or a range.
    pub fn circle(at: [f32; 2], radius: f32) -> Self {
        Self::of(Figure::Circle { at, radius })
    }

    /// A field of view that opens from `at` in the direction `towards`. `angle` is its whole width, in radians.
    pub fn cone(at: [f32; 2], towards: [f32; 2], angle: f32, reach: f32) -> Self {
        Self::of(Figure::Cone { at, towards, angle, reach })
    }

    /// A filled rectangle between two opposite corners.
    pub fn rectangle(from: [f32; 2], to: [f32; 2]) -> Self {
        Self::of(Figure::Rectangle { from, to })
    }

    /// The bytes of a PNG file, stretched from its top left corner to its bottom right. It suits a backdrop.
    pub fn image(from: [f32; 2], to: [f32; 2], png: &[u8]) -> Self {
        Self::of(Figure::Image { from, to, base64: BASE64_STANDARD.encode(png) })
    }

    /// Sets its red, green and blue. Otherwise the inspector chooses.
    #[doc(alias("color", "colored"))]
    #[must_use]
    pub fn coloured(self, colour: [u8; 3]) -> Self {
        Self { colour: Some(colour), ..self }
    }

    fn of(figure: Figure) -> Self {
        Self { figure, colour: None }
    }
}
