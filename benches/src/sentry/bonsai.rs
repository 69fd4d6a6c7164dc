//! The sentry in bonsai-bt: patrol until a noise makes that fail, then look.

use bonsai_bt::{
    Action, ActionArgs, BT, Event, Failure, Float, RUNNING, Select, Sequence, Status, Success,
    UpdateArgs, WaitForever, While,
};
use serde::{Deserialize, Serialize};

use super::{LOOK_FRAMES, WAIT_FRAMES};
use crate::workload::{Body, Run, checksum, hears_noise};

#[derive(Clone, Serialize, Deserialize)]
enum Leaf {
    Walk,
    Wait,
    Look,
}

#[derive(Serialize, Deserialize)]
struct Blackboard {
    body: Body,
    frames_left: u8,
}

#[derive(Serialize, Deserialize)]
pub struct Sentries(Vec<BT<Leaf, Blackboard>>);

impl Sentries {
    pub fn new(agents: u64) -> Self {
        let patrol = Sequence(vec![Action(Leaf::Walk), Action(Leaf::Wait)]);
        let tree = While(Box::new(WaitForever), vec![Select(vec![patrol, Action(Leaf::Look)])]);
        let board = |agent| Blackboard { body: Body::new(agent), frames_left: 0 };
        Self((0..agents).map(|agent| BT::new(tree.clone(), board(agent))).collect())
    }
}

/// A leaf that acts uses up the frame's `dt`, so the next one waits for the next frame.
fn act(args: ActionArgs<Event, Leaf>, board: &mut Blackboard, noise: bool) -> (Status, Float) {
    let Blackboard { body, frames_left } = board;
    let is_over = match args.action {
        _ if args.dt == 0.0 => false,
        Leaf::Walk | Leaf::Wait if noise => return (Failure, args.dt),
        Leaf::Walk => {
            *frames_left = WAIT_FRAMES;
            body.walk()
        }
        Leaf::Wait => body.wait(frames_left),
        Leaf::Look => {
            if noise {
                *frames_left = LOOK_FRAMES;
            }
            body.look(frames_left)
        }
    };
    if is_over { (Success, 0.0) } else { RUNNING }
}

impl Run for Sentries {
    fn frame(&mut self, frame: u64) {
        let update = Event::from(UpdateArgs { dt: 1.0 });
        for (agent, tree) in (0..).zip(&mut self.0) {
            let noise = hears_noise(agent, frame);
            tree.tick(&update, &mut |args, board| act(args, board, noise));
        }
    }

    fn checksum(&mut self) -> u64 {
        checksum(self.0.iter().map(|tree| &tree.blackboard().body))
    }
}
