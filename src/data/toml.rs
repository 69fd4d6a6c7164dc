//! The only file that names the TOML parser.

use toml::Spanned;
use toml::de::DeValue;

use super::node::{Builder, Node, Value};

pub(super) fn parse(text: &str, builder: &mut Builder) -> Node {
    let (root, errors) = toml::de::DeTable::parse_recoverable(text);
    for error in errors {
        builder.faults.push((error.span().unwrap_or_default().start, error.message().to_owned()));
    }
    convert(&Spanned::new(root.span(), DeValue::Table(root.into_inner())), 0, builder)
}

fn convert(value: &Spanned<DeValue<'_>>, depth: usize, builder: &mut Builder) -> Node {
    builder.node(value.span().start, depth, |builder| match value.get_ref() {
        DeValue::Boolean(flag) => Ok(Value::Bool(*flag)),
        DeValue::String(text) => Ok(Value::Text(text.to_string())),
        DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
            .map(Value::Integer)
            .map_err(|error| error.to_string()),
        DeValue::Float(number) => match number.as_str().parse::<f64>() {
            Ok(float) if !float.is_infinite() || number.as_str().ends_with("inf") => {
                Ok(Value::Float(float))
            }
            _ => Err("this number is out of range".to_owned()),
        },
        DeValue::Datetime(_) => {
            Err("a date or a time of day means nothing here; a duration is like \"1m 30s\""
                .to_owned())
        }
        DeValue::Array(items) => {
            Ok(Value::List(items.iter().map(|item| convert(item, depth + 1, builder)).collect()))
        }
        DeValue::Table(table) => {
            let entries = table.iter().map(|(key, value)| {
                let name = |_: &mut Builder| Ok(Value::Text(key.get_ref().to_string()));
                (builder.node(key.span().start, depth, name), convert(value, depth + 1, builder))
            });
            Ok(Value::Table(entries.collect()))
        }
    })
}
