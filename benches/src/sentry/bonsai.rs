//! The sentry in bonsai-bt: patrol until a noise makes that fail, then look.

use bonsai_bt::{
    Action, ActionArgs, BT, Behavior, Event, Failure, Float, RUNNING, Select, Sequence, Status,
    Success, UpdateArgs, WaitForever, While,
};
use serde::{Deserialize, Serialize};

use super::{LOOK_FRAMES, WAIT_FRAMES};
use crate::workload::{Body, Run, checksum, hears_noise};

#[derive(Clone, Serialize, Deserialize)]
enum Leaf {
    Walk,
    Wait,
    Look,
    // The reactive tree has these too.
    Alarmed,
    Arrived,
    WalkOn,
    LookOn,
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
        Self::of(agents, Select(vec![patrol, Action(Leaf::Look)]))
    }

    /// Its reactive selector starts each child afresh in each tick, so a condition picks each step.
    pub fn reactive(agents: u64) -> Self {
        let when = |condition, action| Sequence(vec![Action(condition), Action(action)]);
        let steps = vec![
            when(Leaf::Alarmed, Leaf::LookOn),
            when(Leaf::Arrived, Leaf::Wait),
            Action(Leaf::WalkOn),
        ];
        Self::of(agents, Select(steps).memory(false))
    }

    fn of(agents: u64, body: Behavior<Leaf>) -> Self {
        let tree = While(Box::new(WaitForever), vec![body]);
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
        Leaf::Alarmed => {
            if noise {
                (body.is_alarmed, *frames_left) = (true, LOOK_FRAMES);
            }
            return (if body.is_alarmed { Success } else { Failure }, args.dt);
        }
        Leaf::Arrived => return (if *frames_left > 0 { Success } else { Failure }, args.dt),
        Leaf::WalkOn => {
            *frames_left = if body.walk() { WAIT_FRAMES } else { 0 };
            *frames_left > 0
        }
        Leaf::LookOn => {
            body.is_alarmed = !body.look(frames_left);
            !body.is_alarmed
        }
    };
    if is_over { (Success, 0.0) } else { RUNNING }
}

impl Run for Sentries {
    fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }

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
