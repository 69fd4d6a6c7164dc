//! `cargo run --manifest-path examples/bevy/Cargo.toml`

use npc_mind::Mind;
use npc_mind_bevy_example::behaviour::{Follow, Guide};
use npc_mind_bevy_example::{Brain, Position, app, spawn};

fn main() {
    let mut app = app();
    let guide = spawn(app.world_mut(), Mind::new(Guide, 0));
    (1..4).for_each(|seed| _ = spawn(app.world_mut(), Mind::new(Follow(guide), seed)));
    (0..100).for_each(|_| app.update());

    for (Brain(mind), Position(x)) in
        app.world_mut().query::<(&Brain, &Position)>().iter(app.world())
    {
        println!("{} is at {x}, in {}", mind.address(), mind.state_name().unwrap_or_default());
    }
}
