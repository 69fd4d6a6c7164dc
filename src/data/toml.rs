//! The only file that names the TOML parser.

use toml::Spanned;
use toml::de::DeValue;
use toml_parser::lexer::TokenKind;

use super::node::{Builder, MAX_DEPTH, Node, OUT_OF_RANGE, Value};

pub(super) fn parse(text: &str, builder: &mut Builder) -> Node {
    if let Some(offset) = find_too_deep(text) {
        return builder.node(offset, MAX_DEPTH + 1, |_| Ok(Value::Null));
    }
    let (root, errors) = toml::de::DeTable::parse_recoverable(text);
    for error in errors {
        builder.faults.push((error.span().unwrap_or_default().start, error.message().to_owned()));
    }
    convert(&Spanned::new(root.span(), DeValue::Table(root.into_inner())), 0, builder)
}

/// The offset of the first bracket that is surely too deep.
///
/// The parser limits brackets and dotted keys each by itself. Together they make a tree that is
/// thousands deep, and dropping that overflows the stack.
fn find_too_deep(text: &str) -> Option<usize> {
    let (mut depths, mut dots) = (Vec::new(), 0);
    let mut tokens = toml_parser::Source::new(text).lex();
    let too_deep = tokens.find(|token| {
        match token.kind() {
            TokenKind::Dot => dots += 1,
            TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket => {
                depths.push(depths.last().unwrap_or(&0) + std::mem::take(&mut dots) + 1);
            }
            TokenKind::RightCurlyBracket | TokenKind::RightSquareBracket => {
                depths.pop();
                dots = 0;
            }
            TokenKind::Comma => dots = 0,
            TokenKind::Newline if depths.is_empty() => dots = 0,
            _ => {}
        }
        depths.last().is_some_and(|&depth| depth > MAX_DEPTH)
    });
    too_deep.map(|token| token.span().start())
}

fn convert(value: &Spanned<DeValue<'_>>, depth: usize, builder: &mut Builder) -> Node {
    builder.node(value.span().start, depth, |builder| match value.get_ref() {
        DeValue::Boolean(flag) => Ok(Value::Bool(*flag)),
        DeValue::String(text) => Ok(Value::Text(text.to_string())),
        DeValue::Integer(number) => {
            Value::parse_integer(number.as_str(), number.radix()).ok_or_else(|| OUT_OF_RANGE.into())
        }
        DeValue::Float(number) => match number.as_str().parse::<f64>() {
            Ok(float) if !float.is_infinite() || number.as_str().ends_with("inf") => {
                Ok(Value::Float(float))
            }
            _ => Err(OUT_OF_RANGE.into()),
        },
        DeValue::Datetime(_) => {
            Err("a date or a time of day means nothing here; a duration is like \"1m 30s\"".into())
        }
        DeValue::Array(items) => {
            Ok(Value::List(items.iter().map(|item| convert(item, depth + 1, builder)).collect()))
        }
        DeValue::Table(table) => {
            // The parser sorts keys by name, unless some crate in the game turns on `preserve_order`.
            let mut entries = Vec::from_iter(table);
            entries.sort_by_key(|(key, _)| key.span().start);
            let entries = entries.into_iter().map(|(key, value)| {
                let name = |_: &mut Builder| Ok(Value::Text(key.get_ref().to_string()));
                (builder.node(key.span().start, depth, name), convert(value, depth + 1, builder))
            });
            Ok(Value::Table(entries.collect()))
        }
    })
}
