//! The states and trees of files, as a Mermaid flowchart.

use npc_mind::data::Definitions;

use crate::common::assert_mentions;
use crate::load;
use crate::stage::Stage;

/// The chart as a reader sees it, with each entity code turned back into its character.
fn drawn(text: &str) -> String {
    let chart = load(text).to_mermaid();
    let mut parts = chart.split('#');
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| {
        let (code, rest) = part.split_once(';').unwrap();
        format!("{text}{}{rest}", char::from_u32(code.parse().unwrap()).unwrap())
    })
}

#[test]
fn states_are_nested_and_rules_are_arrows() {
    let text = "
        archetypes.npc.state = 'Old'
        [states]
        Combat = { formerly = ['Old'], first = 'Near', rules = [{ event = 'Bell', end = true }] }
        Near = { parent = 'Combat', rules = [{ after = '2s', when.Dial = 0, push = 'Audience' }] }
        Far = { parent = 'Old', rules = [{ event = 'Knock', say = 'Who?' }] }";
    let expected = r#"flowchart LR
    s3{{"Audience"}}
    subgraph within0["Combat"]
    s0("Combat")
    s1("Far")
    s2("Near")
    end
    n1(["npc"])
    n2(("end"))
    n3>"Who?"]
    n1 --> s0
    s0 ==>|"first"| s2
    s0 -->|"event Bell"| n2
    s1 -->|"say: event Knock"| n3
    s2 -->|"push: after 2s, when {Dial = 0}"| s3
"#;
    assert_eq!(drawn(text), expected);
}

#[test]
fn a_tree_is_drawn_once_with_its_children_in_order() {
    let text = "
        states.A.tasks.action = ['Day']
        [trees.Day.task.Repeat.RandomChoice]
        options = [
            { weight = 3, task.Label = { name = 'Wait', task.Wait = '1s' } },
            { task.If = { condition.Dial = 1, then.Act = 'a', otherwise.Sequence = [] } },
        ]";
    let expected = r#"flowchart LR
    s0("A")
    n1[["Day"]]
    subgraph tree0["Day"]
    t0[["Day"]]
    n2["Repeat"]
    n3["RandomChoice"]
    n4["Label: name = Wait"]
    n5["Wait: 1s"]
    n6["If: condition = {Dial = 1}"]
    n7["Act: a"]
    n8["Sequence: []"]
    end
    s0 -.-|"action"| n1
    n1 -.-> t0
    t0 --- n2
    n2 --- n3
    n3 ---|"1: weight = 3"| n4
    n4 --- n5
    n3 ---|"2"| n6
    n6 ---|"then"| n7
    n6 ---|"otherwise"| n8
"#;
    assert_eq!(drawn(text), expected);
}

#[test]
fn a_games_text_stays_text() {
    let name = "\"] --> x <b>`*a*` %% #9; |\n direction LR";
    let file = serde_json::json!({
        "states": { name: { "rules": [{ "event": "Knock", "say": name }] }, "": {} },
        "trees": { name: { "task": { "Act": name } } },
    });
    let chart = Definitions::<Stage>::from_text("a.json", &file.to_string()).unwrap().to_mermaid();
    let labels = Vec::from_iter(chart.split('"').skip(1).step_by(2));
    assert_eq!(labels.len(), 7, "{chart}");
    for label in labels {
        assert!(label.chars().all(|it| it.is_alphanumeric() || " #;".contains(it)), "{label}");
        assert!(!label.is_empty() && !label.contains("direction LR"), "{label}");
    }
}

#[test]
fn a_long_label_is_cut_and_no_files_give_an_empty_chart() {
    let chart = drawn(&format!("trees.T.task.Act = '{}'", "é".repeat(500)));
    assert_mentions(chart, &[&format!("[\"Act: {}…\"]", "é".repeat(95))]);
    assert_eq!(Definitions::<Stage>::default().to_mermaid(), "flowchart LR\n");
}
