//! Tasks that get their paths from a background thread, through a save and a change of mind.

use std::sync::mpsc;
use std::time::Duration;

use npc_mind::prelude::*;
use npc_mind::{Crowd, Reply, Request, Ticket, save};
use pathfinding::prelude::bfs;
use serde::{Deserialize, Serialize};

type Cell = (i32, i32);

const FRAME: Duration = Duration::from_millis(16);

#[derive(Clone, Serialize, Deserialize)]
enum Message {
    FindPath { from: Cell, to: Cell },
    Path(Vec<Cell>),
    NoPath,
}

struct Maze;

impl Game for Maze {
    type Owner<'a> = Cell;
    type Memory = ();
    type Event = Message;
}

#[derive(Clone, Serialize, Deserialize)]
struct Walk {
    to: Cell,
    /// The next step is last. It is `None` until the reply comes.
    path: Option<Vec<Cell>>,
}
register_task!(Maze, Walk);

impl Task<Maze> for Walk {
    fn init(&mut self, cx: &mut TaskContext<Maze>) {
        cx.request(Message::FindPath { from: *cx.owner, to: self.to });
    }

    fn perform(&mut self, cx: &mut TaskContext<Maze>) -> Status {
        if self.path.is_none() {
            let Reply::Answered(Message::Path(path)) = cx.take_reply() else {
                return Status::Failed;
            };
            self.path = Some(path.into_iter().rev().collect());
        }
        let Some(cell) = self.path.as_mut().and_then(Vec::pop) else { return Status::Done };
        *cx.owner = cell;
        Status::Running
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Visit(Cell);
register_state!(Maze, Visit);

impl State<Maze> for Visit {
    fn init(&mut self, cx: &mut StateContext<Maze>) {
        cx.queue_task(Subsystem::MOVEMENT, Walk { to: self.0, path: None });
    }
}

/// The room is 9 cells square, with a wall down the middle that has a gap at the far end.
fn answer(question: &Message) -> Message {
    let &Message::FindPath { from, to } = question else { return Message::NoPath };
    let is_open = |&(x, y): &Cell| (0..9).contains(&x) && (0..9).contains(&y) && (x != 4 || y == 8);
    let steps = |&(x, y): &Cell| {
        [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)].into_iter().filter(is_open)
    };
    bfs(&from, steps, |&cell| cell == to).map_or(Message::NoPath, Message::Path)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (ask, questions) = mpsc::channel::<(Ticket, Message)>();
    let (send_answer, answers) = mpsc::channel();
    std::thread::spawn(move || {
        for (ticket, question) in questions {
            std::thread::sleep(FRAME * 3); // as a real search would take
            _ = send_answer.send((ticket, answer(&question)));
        }
    });

    let mut crowd = Crowd::<Maze, Cell>::new();
    let walkers = [(8, 0), (6, 3)].map(|goal| crowd.spawn(Mind::new(Visit(goal), 0), (0, 0)));
    for frame in 0.. {
        crowd.update(FRAME, |thinker, cell, _| thinker.think(cell));
        for request in crowd.take_requests() {
            match request {
                Request::New(ticket, question) => ask.send((ticket, question))?,
                Request::Cancelled(ticket) => {
                    println!("{} no longer wants its path", ticket.agent())
                }
                _ => {}
            }
        }
        for (ticket, path) in answers.try_iter() {
            let fate = if crowd.reply(ticket, path) { "taken" } else { "dropped" };
            println!("a path for {} is {fate}", ticket.agent());
        }

        if frame == 0 {
            crowd.mind_mut(walkers[1]).ok_or("it is in the crowd")?.switch_state(Visit((2, 7)));
        } else if frame == 1 {
            // In a new process the thread would have lost its work, so a loaded game asks again.
            crowd = save::from_bytes(&save::to_bytes(&crowd)?)?;
            for (ticket, question) in crowd.open_requests() {
                ask.send((ticket, question.clone()))?;
            }
        } else if crowd
            .iter()
            .all(|(_, mind, _)| mind.next_think().is_none() && mind.open_requests().count() == 0)
        {
            break;
        }
        std::thread::sleep(FRAME);
    }
    let cells = walkers.map(|walker| crowd.body(walker).copied());
    assert_eq!(cells, [Some((8, 0)), Some((2, 7))]);
    println!("both have arrived");
    Ok(())
}
