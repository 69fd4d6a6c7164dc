//! The inspector as a debugger that the running game serves: breakpoints, inputs, and rewinding the game itself.
//!
//! It needs the `live` feature. Write [`Host`] for your game, and ask a [`Debugger`] before each frame. The manual's
//! `docs/debugger.md` has a whole `Host`.

mod allowance;
mod breakpoints;
mod history;
mod host;
mod inputs;
mod protocol;
mod search;
mod server;
mod token;
mod watching;

use std::ops::Range;
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fmt, io};

use breakpoints::Breakpoints;
use history::History;
pub use host::{Agents, Host, HostError};
use inputs::Inputs;
use protocol::{AgentId, Answer, Order, Pending, Status};
use search::Searches;
use server::Link;
use watching::Watched;

use crate::trace::{Timestamp, lock};
use crate::{Address, Game, Recorder};

const PORTS: Range<u16> = 7420..7484;
const USUAL_BUDGET: usize = 256 << 20;
const MOST_ORDERS: usize = 32;
const MOST_BREAKPOINTS: usize = 64;

/// Serves the inspector from a running game, on loopback and on threads of its own. It touches the game only within
/// the calls that are given a [`Host`].
///
/// ```no_run
/// use npc_mind::live::{Debugger, Host, HostError};
/// use std::time::Duration;
///
/// fn play(game: &mut impl Host) -> Result<(), HostError> {
///     let (mut debugger, dt) = (Debugger::start()?, Duration::from_millis(16));
///     println!("Open {}", debugger.url());
///     loop {
///         if debugger.may_play(game, dt) {
///             game.step(dt)?;
///         }
///         std::thread::sleep(dt);
///     }
/// }
/// ```
pub struct Debugger {
    url: String,
    link: Arc<Link>,
    /// The lock only makes the debugger `Sync`, as an engine's resources must be.
    orders: Mutex<Receiver<Pending>>,
    watched: Watched,
    searches: Searches,
    breakpoints: Breakpoints,
    inputs: Inputs,
    history: History,
    /// Why it is paused.
    paused: Option<String>,
    culprit: Option<AgentId>,
    /// It plays one frame though it is paused.
    may_step: bool,
    /// The frame that the game should be at. Any other means that the host has loaded a save.
    expected: Option<u64>,
    /// The `dt` of a frame that has been allowed, and that the breakpoints have not seen.
    playing: Option<Duration>,
    /// The game has been put back, and the recording still holds what followed.
    is_rewound: bool,
    /// See the fields of [`Status`].
    run: u32,
    cuts: u32,
    is_status_stale: bool,
}

impl Debugger {
    /// Listens on the first free port from 7420 to 7483. It fails if there is none.
    pub fn start() -> io::Result<Self> {
        let mut tries = PORTS.map(Self::start_on);
        let is_taken = |tried: &io::Result<Self>| {
            tried.as_ref().is_err_and(|it| it.kind() == io::ErrorKind::AddrInUse)
        };
        let all_taken = || {
            Err(io::Error::new(io::ErrorKind::AddrInUse, "each of the debugger's ports is in use"))
        };
        tries.find(|tried| !is_taken(tried)).unwrap_or_else(all_taken)
    }

    /// Listens on `port`. It fails if that is 0 or in use. The port stays with the process until that ends, and a later
    /// debugger can take it over.
    pub fn start_on(port: u16) -> io::Result<Self> {
        if port == 0 {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "for any free port, use `Debugger::start`",
            ));
        }
        let (sender, orders) = sync_channel(MOST_ORDERS);
        let (token, run) = (token::token()?, token::random()? as u32);
        let url = format!("http://127.0.0.1:{port}/?token={token}");
        let link = Arc::new(Link {
            token,
            recorder: Recorder::for_debugger(),
            status: Mutex::default(),
            orders: sender,
        });
        server::serve(port, &link)?;
        Ok(Self {
            url,
            link,
            orders: Mutex::new(orders),
            watched: Watched::default(),
            searches: Searches::default(),
            breakpoints: Breakpoints::default(),
            inputs: Inputs::default(),
            history: History::new(USUAL_BUDGET),
            paused: None,
            culprit: None,
            may_step: false,
            expected: None,
            playing: None,
            is_rewound: false,
            run,
            cuts: 0,
            is_status_stale: true,
        })
    }

    /// Lets its snapshots take so many bytes, in place of 256 MiB. The oldest make room. With 0 it takes none, and cannot rewind.
    #[must_use]
    pub fn with_snapshot_budget(mut self, bytes: usize) -> Self {
        self.history.budget = bytes;
        self
    }

    /// What to open in a browser. Whoever has it can control the game.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// What the page shows. Give it a [backdrop](Recorder::set_backdrop) before the first frame, or export it.
    pub fn recorder(&self) -> &Recorder {
        &self.link.recorder
    }

    /// Why the game is paused, if it is.
    pub fn paused(&self) -> Option<&str> {
        self.paused.as_deref()
    }

    /// Pauses the game until the user lets it go on, as at an assertion of its own. The page shows `reason`.
    pub fn pause(&mut self, reason: impl Into<String>) {
        (self.paused, self.culprit, self.is_status_stale) = (Some(reason.into()), None, true);
    }

    /// Records an agent from the next frame on, as if the user had picked it. It says `false` if 256 are watched already.
    pub fn watch(&mut self, host: &mut impl Host, agent: Address) -> bool {
        self.is_status_stale = true;
        self.watched.add(host, &[AgentId(agent)]).is_ok()
    }

    /// Does what the page has asked, and says whether to play the next frame, which will take `dt`. If so, play exactly one.
    ///
    /// Call it before each frame, and go on calling it while the game is paused. It may rewind the game.
    #[must_use = "a paused game must not play"]
    pub fn may_play<H: Host>(&mut self, host: &mut H, dt: Duration) -> bool {
        self.serve(host);
        let plays = std::mem::take(&mut self.may_step) || self.paused.is_none();
        if plays {
            self.start_frame(host, dt);
        }
        plays
    }

    /// Does what the page has asked, and offers no frame. Call it in place of [`may_play`](Self::may_play) while the game
    /// stands still for a reason of its own, such as a menu. It may rewind the game.
    pub fn serve<H: Host>(&mut self, host: &mut H) {
        self.catch_up(host);
        while !self.may_step
            && let Some(Pending { order, asker, deadline }) =
                self.orders.get_mut().ok().and_then(|it| it.try_recv().ok())
        {
            match order {
                // The page has been told that it failed.
                _ if Instant::now() > deadline => {}
                Order::Find(query) => self.searches.add(&query, asker),
                order => {
                    let answer = self.obey(host, order);
                    // Before the answer, so that whoever has that sees what has come of it.
                    self.publish(host);
                    let _ = asker.try_send(answer);
                }
            }
        }
        self.searches.go_on(host, self.paused.is_some());
        if std::mem::take(&mut self.is_status_stale) {
            self.publish(host);
        }
    }

    /// Makes a change to the game that [`Host::step`] would not make again, such as a player's order or a quickload. It costs two
    /// saves, and lets a rewind get past that change exactly.
    pub fn change<H: Host, T>(&mut self, host: &mut H, change: impl FnOnce(&mut H) -> T) -> T {
        let frame = host.clock().0;
        // Between `may_play` and its frame, that frame's inputs have been given and its `dt` noted.
        let allowed = self.playing.filter(|_| self.expected == Some(frame + 1));
        if allowed.is_some() {
            self.history.cut_after(frame);
            self.inputs.forget_at(frame);
        } else {
            self.catch_up(host);
            self.drop_future(host);
        }
        let arrival = self.history.digest_now(host);
        let result = change(host);
        if host.clock().0 == frame {
            self.history.take(host, &self.inputs, arrival);
            allowed.into_iter().for_each(|dt| self.history.add_step(dt));
            self.is_status_stale = true;
        }
        result
    }

    /// Sees to what has happened since the last call.
    fn catch_up<H: Host>(&mut self, host: &mut H) {
        let frame = host.clock().0;
        if self.expected.replace(frame) != Some(frame) {
            // It is the first call, or the host has loaded a save of its own. Nothing that is kept leads here.
            self.watched.stop_recording(host);
            self.history.clear();
            self.inputs.all.clear();
            (self.is_rewound, self.playing) = (true, None);
            self.drop_future(host);
        }
        if self.playing.take().is_some() {
            if let Some((agent, reason)) = self.breakpoints.hit(&self.link.recorder, frame) {
                self.pause(reason);
                self.culprit = Some(agent);
            }
            self.is_status_stale |= self.paused.is_some();
        }
        if !self.is_rewound {
            self.watched.record(host, &self.link.recorder);
            if self.history.is_due(frame) {
                self.history.take(host, &self.inputs, None);
                self.inputs.forget_before(self.history.earliest().unwrap_or(frame));
                self.is_status_stale = true;
            }
        }
    }

    fn start_frame(&mut self, host: &mut impl Host, dt: Duration) {
        let (frame, time) = host.clock();
        self.link
            .recorder
            .set_now(Timestamp { frame: frame + 1, time: time.saturating_add(dt).into() });
        self.inputs.give(host, frame);
        if self.history.fault.is_some() {
            self.is_status_stale |= !self.inputs.all.is_empty();
            self.inputs.all.clear();
        }
        self.history.add_step(dt);
        (self.expected, self.playing) = (Some(frame + 1), Some(dt));
    }

    fn obey<H: Host>(&mut self, host: &mut H, order: Order) -> Answer {
        let frame = host.clock().0;
        match order {
            Order::Find(_) => {}
            Order::Watch(ids) => {
                self.watched.add(host, &ids)?;
                self.catch_up(host);
            }
            Order::Unwatch(id) => self.watched.remove(host, id),
            Order::Pause => self.pause("paused"),
            Order::Step => {
                self.go_on(host)?;
                self.pause("paused");
                self.may_step = true;
            }
            Order::Run => {
                self.go_on(host)?;
                (self.paused, self.culprit) = (None, None);
            }
            Order::Breakpoints(all) if all.len() > MOST_BREAKPOINTS => {
                return Err(format!("there can be {MOST_BREAKPOINTS} breakpoints at most"));
            }
            Order::Breakpoints(all) => self.breakpoints.all = all,
            Order::Input { agent, action } => {
                self.inputs.check(host, agent, &action)?;
                self.drop_future(host);
                self.inputs.add(frame, agent, action);
            }
            Order::DropInput(position) => {
                self.inputs.check_drop(position, frame)?;
                self.drop_future(host);
                self.inputs.all.remove(position);
            }
            Order::Rewind(frame) => self.rewind(host, frame)?,
            Order::Save => return host.save().map_err(|error| error.to_string()),
        }
        Ok(Vec::new())
    }

    /// Takes up any edit of the data files. If they do not load, the game stays paused and nothing is lost.
    fn go_on(&mut self, host: &mut impl Host) -> Result<(), String> {
        let has_changed = host.reload().map_err(|error| error.to_string())?;
        self.drop_future(host);
        if has_changed {
            // The frames before it may not play alike any more, so this is the one to come back to.
            self.history.take(host, &self.inputs, None);
        }
        Ok(())
    }

    fn rewind(&mut self, host: &mut impl Host, frame: u64) -> Result<(), String> {
        let latest = self.link.recorder.now().frame;
        self.history.check(frame, latest)?;
        if !std::mem::replace(&mut self.is_rewound, true) {
            self.history.take(host, &self.inputs, None);
            self.watched.stop_recording(host);
        }
        // That snapshot may have pushed out the oldest.
        let frame = frame.max(self.history.earliest().unwrap_or(frame));
        let words = self.history.go_to(host, &mut self.inputs, frame).map_err(|error| {
            // Back to where play had got, if the host can load at all.
            match self.history.go_to(host, &mut self.inputs, latest) {
                Ok(_) => format!("it cannot rewind, because {error}"),
                Err(_) => format!(
                    "it cannot rewind, because {error}. The game may no longer be as it was"
                ),
            }
        });
        self.expected = Some(host.clock().0);
        self.pause(words.as_deref().unwrap_or("paused"));
        words.map(drop)
    }

    /// Has a rewound game go on from where it is.
    fn drop_future(&mut self, host: &mut impl Host) {
        if std::mem::take(&mut self.is_rewound) {
            let (frame, time) = host.clock();
            self.link.recorder.cut_after(Timestamp { frame, time: time.into() });
            self.history.cut_after(frame);
            self.breakpoints.start_afresh();
            host.record_parts(&self.link.recorder);
            self.watched.record(host, &self.link.recorder);
            (self.cuts, self.is_status_stale) = (self.cuts.wrapping_add(1), true);
        }
    }

    fn publish<H: Host>(&self, host: &H) {
        *lock(&self.link.status) = Arc::new(Status {
            run: self.run,
            history: u64::from(self.run) + u64::from(self.cuts),
            paused: self.paused.clone(),
            frame: host.clock().0,
            is_rewound: self.is_rewound,
            earliest: self.history.earliest(),
            no_rewind: self.history.fault.clone(),
            snapshot_bytes: self.history.bytes,
            culprit: self.culprit,
            watched: self.watched.0.iter().copied().collect(),
            breakpoints: self.breakpoints.all.clone(),
            inputs: self.inputs.all.clone(),
            events: H::Game::event_names(),
        });
    }
}

impl fmt::Debug for Debugger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Debugger").field("paused", &self.paused).finish_non_exhaustive()
    }
}
