//! Moving through saved values by their shapes: into a part, past a value, and back on track.

use std::rc::Rc;

use super::Decoder;
use super::number::Number;
use super::table::{Part, Shape};
use crate::save::error::{SaveError, SaveErrorKind};
use crate::save::format1::tag::Tag;
use crate::save::path::Step;

/// Reads one value, whose shape is never a choice: that is settled on the way in.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub(crate) decoder: &'a Rc<Decoder>,
    pub(super) shape: &'a Shape,
    pub(super) depth: usize,
}

/// The step to a value, and its Rust type. It is made only when something must be reported.
pub(super) type Route = (Step, Option<&'static str>);

/// How far a restore has got. Reading any value moves one of the two on.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Bookmark {
    offset: usize,
    empty_values: u64,
}

impl Bookmark {
    /// See [`Decoder::progress`].
    #[inline]
    fn progress(self) -> u64 {
        self.offset as u64 + self.empty_values
    }
}

impl<'a> Reader<'a> {
    pub(crate) fn root(decoder: &'a Rc<Decoder>) -> Result<Self, SaveError> {
        Self::new(decoder, &decoder.table.root, 0)
    }

    #[inline]
    pub(super) fn new(
        decoder: &'a Rc<Decoder>,
        mut shape: &'a Shape,
        depth: usize,
    ) -> Result<Self, SaveError> {
        if shape.tag == Tag::OneOf {
            shape = Self::take_alternative(decoder, shape)?;
        }
        Ok(Self { decoder, shape, depth })
    }

    #[cold]
    #[inline(never)]
    fn take_alternative(decoder: &Decoder, choice: &'a Shape) -> Result<&'a Shape, SaveError> {
        let start = decoder.start_key_edit();
        let shape = &decoder.cursor.take_from(&choice.parts, "alternative")?.shape;
        // These choices only say which fields are present, and a key marks that by itself.
        let is_optional =
            matches!(&*choice.parts, [a, b] if [a, b].iter().any(|it| it.shape.tag == Tag::Absent));
        if is_optional || shape.tag == Tag::Struct {
            decoder.edit_key(start, None);
        }
        Ok(shape)
    }

    #[inline]
    pub(super) fn deeper(self) -> Result<Self, SaveError> {
        self.decoder.options.limits.check_depth(self.depth + 1)?;
        Ok(Self { depth: self.depth + 1, ..self })
    }

    /// A reader for the next value, which is a `part` of this one.
    #[inline]
    pub(super) fn part(self, part: &'a Part) -> Result<Self, SaveError> {
        Self::new(self.decoder, &part.shape, self.depth)
    }

    /// Reads which variant of this enum was saved.
    #[inline]
    pub(super) fn take_variant(self) -> Result<&'a Part, SaveError> {
        let (cursor, variants) = (&self.decoder.cursor, &self.shape.parts);
        let index: u32 = cursor.take()?;
        match variants.binary_search_by_key(&index, |variant| variant.index) {
            Ok(found) => Ok(&variants[found]),
            Err(_) => Err(cursor.no_such("variant", index.into())),
        }
    }

    /// Hands this value to the game's code, and sees that the cursor ends up just past it.
    #[inline]
    pub(super) fn read<T>(
        self,
        read: impl FnOnce(Self) -> Result<T, SaveError>,
        route: impl Fn() -> Route,
    ) -> Result<T, SaveError> {
        let start = self.bookmark();
        match read(self) {
            Ok(value) => {
                if self.bookmark() == start || self.decoder.trouble_before.get() > start.progress()
                {
                    self.settle(start, &route)?;
                }
                Ok(value)
            }
            Err(error) => Err(self.fail(start, error, &route)),
        }
    }

    #[inline]
    fn bookmark(self) -> Bookmark {
        let decoder = self.decoder;
        Bookmark { offset: decoder.cursor.offset(), empty_values: decoder.empty_values.get() }
    }

    /// The game's code may ignore a value, or swallow an error from the middle of one.
    #[cold]
    fn settle(self, start: Bookmark, route: &dyn Fn() -> Route) -> Result<(), SaveError> {
        self.decoder.report.borrow_mut().enclose(start.progress(), route);
        if self.decoder.derailed.take() || self.bookmark() == start {
            self.decoder.has_discarded.set(true);
            self.skip_from(start)?;
        }
        Ok(())
    }

    #[cold]
    fn fail(self, start: Bookmark, error: SaveError, route: &dyn Fn() -> Route) -> SaveError {
        // Whoever swallows this error must find the next value, or nothing at all.
        let refused = matches!(error.kind(), SaveErrorKind::Limit | SaveErrorKind::Damaged);
        if refused || self.skip_from(start).is_err() {
            self.decoder.cursor.seek(self.decoder.cursor.size());
        }
        self.decoder.derailed.set(false);
        let (step, rust_type) = route();
        error.within(step, rust_type)
    }

    fn skip_from(self, start: Bookmark) -> Result<(), SaveError> {
        self.decoder.cursor.seek(start.offset);
        self.decoder.empty_values.set(start.empty_values);
        self.skip()
    }

    /// Moves past a value that today's type has no place for.
    pub(super) fn discard(self) -> Result<(), SaveError> {
        let start = self.decoder.start_key_edit();
        self.skip()?;
        self.decoder.edit_key(start, None);
        self.decoder.has_discarded.set(true);
        Ok(())
    }

    /// Moves past this value.
    pub(super) fn skip(self) -> Result<(), SaveError> {
        let (decoder, cursor, parts) = (self.decoder, &self.decoder.cursor, &self.shape.parts);
        match self.shape.tag {
            Tag::Unseen | Tag::OneOf => Err(self.shapeless()),
            Tag::Unit | Tag::Absent => decoder.count_empty_value(),
            Tag::Tuple | Tag::Struct if parts.is_empty() => decoder.count_empty_value(),
            Tag::Tuple | Tag::Struct => self.deeper()?.skip_parts(),
            Tag::Bool => cursor.take::<bool>().map(drop),
            Tag::Char => cursor.take::<char>().map(drop),
            Tag::Str | Tag::Bytes => cursor.take_bytes().map(drop),
            Tag::Record => {
                cursor.take_from(&decoder.table.types, "type")?;
                cursor.take_bytes().map(drop)
            }
            Tag::Option if cursor.take()? => self.deeper()?.skip_parts(),
            Tag::Option => Ok(()),
            Tag::Seq | Tag::Map => {
                let inside = self.deeper()?;
                (0..decoder.take_collection_len()?).try_for_each(|_| inside.skip_parts())
            }
            Tag::Enum => self.deeper()?.part(self.take_variant()?)?.skip(),
            _ => Number::take(self).map(drop),
        }
    }

    fn skip_parts(self) -> Result<(), SaveError> {
        for part in &self.shape.parts {
            self.part(part)?.skip()?;
        }
        Ok(())
    }

    #[cold]
    pub(super) fn shapeless(self) -> SaveError {
        self.decoder.cursor.damaged("a value has no recorded shape")
    }

    #[inline]
    pub(super) fn expect(self, tag: Tag) -> Result<(), SaveError> {
        if self.shape.tag == tag { Ok(()) } else { Err(self.mismatch(tag)) }
    }

    #[cold]
    pub(super) fn mismatch(self, wanted: Tag) -> SaveError {
        if self.shape.tag == Tag::Unseen {
            return self.shapeless();
        }
        if let Some(saved) = self.decoder.peek_versioned(self.shape.tag) {
            return saved.unclaimed();
        }
        SaveError::needs_migration(format_args!(
            "it was saved as {} and is now {}",
            self.shape.tag.words(),
            wanted.words(),
        ))
    }
}
