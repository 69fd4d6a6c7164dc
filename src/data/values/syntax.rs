//! Parsing an expression.

use std::ops::Range;

use winnow::ascii::{digit1, multispace0};
use winnow::combinator::{
    alt, cut_err, delimited, not, opt, preceded, repeat, separated, separated_foldl1, terminated,
};
use winnow::token::{one_of, take_till, take_while};
use winnow::{LocatingSlice, ModalResult, Parser};

use super::{Function, Operator, Scalar};
use crate::data::duration;

/// Together these bound the depth of every recursion over an expression.
const MOST_BYTES: usize = 1000;
const MOST_BRACKETS: usize = 16;
const MOST_OPERATORS: usize = 100;

pub(crate) const KEYWORDS: [&str; 6] = ["and", "or", "not", "true", "false", "none"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Syntax {
    Literal(Scalar),
    Text(String),
    Name(Name),
    Binary(Operator, Box<[Syntax; 2]>),
    Call(Function, Vec<Syntax>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Name {
    /// It has at least one part.
    pub(crate) path: Vec<String>,
    pub(crate) has_dollar: bool,
    pub(crate) span: Range<usize>,
}

type Input<'a> = LocatingSlice<&'a str>;

pub(crate) fn parse(text: &str) -> Result<Syntax, String> {
    if text.len() > MOST_BYTES {
        return Err(format!("an expression can have at most {MOST_BYTES} bytes"));
    }
    let depths = text.chars().scan((0_usize, None), |(depth, quote), letter| {
        match (*quote, letter) {
            (None, '(') => *depth += 1,
            (None, ')') => *depth = depth.saturating_sub(1),
            (None, '\'' | '"') => *quote = Some(letter),
            _ => _ = quote.take_if(|mark| *mark == letter),
        }
        Some(*depth)
    });
    if depths.max() > Some(MOST_BRACKETS) {
        return Err(format!("an expression's brackets nest at most {MOST_BRACKETS} deep"));
    }
    let syntax = delimited(multispace0, disjunction, multispace0).parse(Input::new(text));
    let syntax = syntax.map_err(|error| explain(text, error.offset()))?;
    if syntax.count_operators() > MOST_OPERATORS {
        return Err(format!("an expression can have at most {MOST_OPERATORS} operators"));
    }
    Ok(syntax)
}

/// The parts of `text`, if it is wholly a name with a `$`.
pub(crate) fn binding(text: &str) -> Option<Vec<String>> {
    text.starts_with('$').then(|| name.parse(Input::new(text)).ok())?.map(|name| name.path)
}

pub(crate) fn is_name(text: &str) -> bool {
    word.parse(Input::new(text)).is_ok() && !KEYWORDS.contains(&text)
}

fn explain(text: &str, offset: usize) -> String {
    let (read, rest) = text.split_at(text.floor_char_boundary(offset));
    let (read, rest) = (read.trim(), rest.trim());
    let starts = |marks: &[&str]| marks.iter().any(|mark| rest.starts_with(mark));
    let hint = match rest {
        "" => return "the expression ends too soon".to_owned(),
        _ if starts(&["&", "AND"]) => "; write `and`",
        _ if starts(&["|", "OR"]) => "; write `or`",
        _ if starts(&["!"]) => "; write `not`",
        _ if starts(&["="]) => "; to compare, write `==`, `<=` or `>=`",
        _ if starts(&[","]) => "; a number has a point, as in `0.5`",
        _ if starts(&["“", "”", "‘", "’"]) => "; only straight quotes count",
        _ if rest.starts_with(|it: char| it.is_ascii_digit()) => {
            "; a duration is written like `1.5s` or `200ms`"
        }
        _ if read.ends_with(|it: char| it.is_ascii_digit()) && starts(&["ms", "s", "min"]) => {
            "; a duration has no space, as in `200ms`"
        }
        _ => "",
    };
    format!("the expression cannot be read from `{}`{hint}", &rest[..rest.floor_char_boundary(24)])
}

impl Syntax {
    fn count_operators(&self) -> usize {
        // A long sum leans to the left, so that side is a loop.
        let (mut count, mut left) = (0, self);
        loop {
            let parts: &[Self] = match left {
                Self::Binary(_, parts) => &parts[..],
                Self::Call(_, parts) => parts,
                _ => return count,
            };
            count += 1 + parts[1..].iter().map(Self::count_operators).sum::<usize>();
            left = &parts[0];
        }
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn word<'a>(input: &mut Input<'a>) -> ModalResult<&'a str> {
    (not(digit1), take_while(1.., is_in_word)).take().parse_next(input)
}

fn keyword<'a>(text: &'static str) -> impl FnMut(&mut Input<'a>) -> ModalResult<()> {
    move |input| (text, not(one_of(is_in_word))).void().parse_next(input)
}

/// Operands with operators of one rank between them, from left to right.
fn chain(
    input: &mut Input<'_>,
    operand: fn(&mut Input<'_>) -> ModalResult<Syntax>,
    operator: fn(&mut Input<'_>) -> ModalResult<Operator>,
) -> ModalResult<Syntax> {
    let operator = delimited(multispace0, operator, multispace0);
    separated_foldl1(cut_err(operand), operator, |a, operator, b| {
        Syntax::Binary(operator, Box::new([a, b]))
    })
    .parse_next(input)
}

fn disjunction(input: &mut Input<'_>) -> ModalResult<Syntax> {
    chain(input, conjunction, |input| keyword("or").value(Operator::Or).parse_next(input))
}

fn conjunction(input: &mut Input<'_>) -> ModalResult<Syntax> {
    chain(input, negation, |input| keyword("and").value(Operator::And).parse_next(input))
}

/// `operand` under each prefix that comes before it.
fn prefixed(
    input: &mut Input<'_>,
    prefix: fn(&mut Input<'_>) -> ModalResult<()>,
    function: Function,
    operand: fn(&mut Input<'_>) -> ModalResult<Syntax>,
) -> ModalResult<Syntax> {
    let count: usize =
        repeat(0..=MOST_BRACKETS, terminated(prefix, multispace0)).parse_next(input)?;
    Ok((0..count).fold(operand(input)?, |inner, _| Syntax::Call(function, vec![inner])))
}

fn negation(input: &mut Input<'_>) -> ModalResult<Syntax> {
    prefixed(input, |input| keyword("not")(input), Function::Not, comparison)
}

fn comparison(input: &mut Input<'_>) -> ModalResult<Syntax> {
    use Operator::*;
    chain(input, sum, |input| {
        alt((
            "==".value(Equal),
            "!=".value(Unequal),
            "<=".value(AtMost),
            ">=".value(AtLeast),
            "<".value(Less),
            ">".value(Greater),
        ))
        .parse_next(input)
    })
}

fn sum(input: &mut Input<'_>) -> ModalResult<Syntax> {
    chain(input, product, |input| {
        alt(('+'.value(Operator::Add), '-'.value(Operator::Subtract))).parse_next(input)
    })
}

fn product(input: &mut Input<'_>) -> ModalResult<Syntax> {
    use Operator::*;
    let signed = |input: &mut Input<'_>| {
        prefixed(input, |input| '-'.void().parse_next(input), Function::Negate, atom)
    };
    chain(input, signed, |input| {
        alt(('*'.value(Multiply), '/'.value(Divide), '%'.value(Remainder))).parse_next(input)
    })
}

fn atom(input: &mut Input<'_>) -> ModalResult<Syntax> {
    let quoted = |mark: char| preceded(mark, cut_err(terminated(take_till(0.., mark), mark)));
    alt((
        delimited(('(', multispace0), disjunction, cut_err((multispace0, ')'))),
        alt((quoted('\''), quoted('"'))).map(|text: &str| Syntax::Text(text.to_owned())),
        number.map(Syntax::Literal),
        keyword("true").value(Syntax::Literal(Scalar::Bool(true))),
        keyword("false").value(Syntax::Literal(Scalar::Bool(false))),
        keyword("none").value(Syntax::Literal(Scalar::Absent)),
        call,
        name.verify(|name| !KEYWORDS.contains(&&*name.path[0])).map(Syntax::Name),
    ))
    .parse_next(input)
}

/// A number, or a duration.
fn number(input: &mut Input<'_>) -> ModalResult<Scalar> {
    let exponent = (one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1);
    let text = (digit1, opt(('.', digit1)), opt(exponent), take_while(0.., is_in_word)).take();
    let read = |text: &str| {
        let time = || {
            duration::parse(text)
                .ok()
                .map(|it| Scalar::Time(crate::time::Nanos::from(it).count().into()))
        };
        text.parse()
            .map(Scalar::Whole)
            .or_else(|_| text.parse().map(Scalar::Float))
            .ok()
            .or_else(time)
    };
    text.verify_map(read).parse_next(input)
}

fn call(input: &mut Input<'_>) -> ModalResult<Syntax> {
    let function = word.verify_map(|name| match name {
        "abs" => Some((Function::Abs, 1)),
        "count" => Some((Function::Count, 1)),
        "floor" => Some((Function::Floor, 1)),
        "min" => Some((Function::Min, 2)),
        "max" => Some((Function::Max, 2)),
        _ => None,
    });
    let (function, count) =
        terminated(function, (multispace0, '(', multispace0)).parse_next(input)?;
    let arguments = separated(count, disjunction, (multispace0, ',', multispace0));
    cut_err(terminated(arguments, (multispace0, ')')))
        .map(|it| Syntax::Call(function, it))
        .parse_next(input)
}

fn name(input: &mut Input<'_>) -> ModalResult<Name> {
    let path = (word, repeat::<_, _, (), _, _>(0.., ('.', take_while(1.., is_in_word)))).take();
    let ((dollar, path), span) = (opt('$'), path).with_span().parse_next(input)?;
    Ok(Name {
        path: path.split('.').map(str::to_owned).collect(),
        has_dollar: dollar.is_some(),
        span,
    })
}
