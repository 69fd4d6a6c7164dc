// The types that the viewer's scripts share. The first two parts are what `feed.rs` and `live/protocol.rs` write.

// ---- The feed. A `Word` is a position in its `texts`.

type Word = number;
type Point = [number, number];
/** A position in `Feed.trees`, and a step of that tree. */
type FedPlace = [number, number];

type Shape = { colour: [number, number, number] | null } & (
  | { kind: "path"; points: Point[] }
  | { kind: "circle"; at: Point; radius: number }
  | { kind: "cone"; at: Point; towards: Point; angle: number; reach: number }
  | { kind: "rectangle"; from: Point; to: Point }
  | { kind: "image"; from: Point; to: Point; base64: string }
);

type Entry =
  | [frame: number, begin: "b", span: number, lane: Word, depth: number, name: Word, detail: Word]
  | [frame: number, end: "e", span: number, ending: Word, why: Word]
  | [frame: number, newDetail: "d", span: number, detail: Word]
  | [frame: number, mark: "m", kind: Word, name: Word, detail: Word, otherAgent: string | null]
  | [frame: number, valueOrUnlisted: "v" | "u", path: Word, value: Word | null]
  | [frame: number, outline: "o", section: Word, outline: number]
  | [frame: number, step: "s", place: FedPlace, ending: Word, why: Word]
  | [frame: number, drawing: "g", name: Word, shape: number | null]
  | [frame: number, position: "p", at: Point]
  | [frame: number, clock: "c", seconds: number]
  | [frame: number, closed: "x"];

interface FedTrack {
  id: number;
  name: string;
  part: string;
  address: string | null;
  lanes: string[];
  /** How many entries were lost before these. What still held of them comes first. */
  dropped: number;
  cursor: number;
  entries: Entry[];
}

interface Tree {
  id: number;
  name: string;
  steps: [depth: number, name: string, label: string, detail: string][];
}

interface Feed {
  times: [frame: number, seconds: number][];
  tracks: FedTrack[];
  outlines: [depth: number, name: Word, parameters: Word, status: Word, place: FedPlace | null][][];
  trees: Tree[];
  shapes: Shape[];
  texts: string[];
  backdrop: Shape[] | null;
}

// ---- A live game.

interface Breakpoint {
  on: string;
  name: string;
  value: string;
  agent: string | null;
}

type Action = { send: string } | { force: { subsystem: string; task: string; is_done: boolean } };

type Order =
  | "pause" | "step" | "run" | "save"
  | { find: string }
  | { watch: string[] }
  | { unwatch: string }
  | { breakpoints: Breakpoint[] }
  | { input: { agent: string; action: Action } }
  | { drop_input: number }
  | { rewind: number };

interface Status {
  run: number;
  history: number;
  paused: string | null;
  frame: number;
  is_rewound: boolean;
  earliest: number | null;
  no_rewind: string | null;
  snapshot_bytes: number;
  culprit: string | null;
  watched: string[];
  breakpoints: Breakpoint[];
  inputs: { frame: number; agent: string; action: Action }[];
  events: string[];
}

interface Found {
  seen: number;
  matched: number;
  listed: [address: string, name: string, state: string][];
  on_map: [address: string, at: Point, state: string][];
}

// ---- What `intake.js` makes of a feed. Each list of `Timed` things is in order of frame.

interface Timed {
  frame: number;
}

/** What holds from its frame until the next in its list. */
interface Holding<T> extends Timed {
  value: T;
}

/** A state, a task, an object or a job, from its start until `to`, which is infinite while it is open. */
interface Bar extends Timed {
  to: number;
  lane: string;
  depth: number;
  name: string;
  details: Holding<string>[];
  ending: string;
  why: string;
}

/** One thing that has happened, as the log shows it. */
interface Line extends Timed {
  /** `start`, an ending such as `failed`, the kind of a mark, or `memory`. */
  kind: string;
  source: string;
  text: string;
  /** Of the task, the event, the field or whoever has left a note. */
  name: string;
  /** The cause, the reason, or a note's own words. */
  why: string;
  /** The address of the sender or the receiver. */
  other?: string;
}

interface Row {
  depth: number;
  name: string;
  parameters: string;
  status: string;
  tree?: Tree;
  step?: number;
}

interface Problem extends Timed {
  track: Track;
  kind: string;
  text: string;
}

interface Track {
  id: number;
  name: string;
  part: string;
  address: string | null;
  /** The page's place in the game's copy of it, and how many entries it has taken in. */
  cursor: number;
  size: number;
  first: number;
  hasLostEntries: boolean;
  /** The frame after its last, if it is recorded no longer. */
  end: number;
  lanes: Map<string, { depth: number; bars: Bar[] }[]>;
  open: Map<number, Bar>;
  lines: Line[];
  /** Those of the lines that have a lane of marks, by its name. */
  marks: Map<string, Line[]>;
  /** Notes, by who has left them. */
  notes: Map<string, Line[]>;
  fields: Map<string, Holding<string | null>[]>;
  sections: Map<string, Holding<Row[]>[]>;
  results: Map<Tree, Map<number, Holding<{ ending: string; why: string }>[]>>;
  drawings: Map<string, Holding<Shape | null>[]>;
  positions: Holding<Point | null>[];
  clocks: Holding<number>[];
}

// ---- Drawing.

/** Maps the frames from `from` to `to` onto the pixels from `left` to `right`. */
interface Axis {
  from: number;
  to: number;
  left: number;
  right: number;
  perFrame: number;
  x(frame: number): number;
  frame(x: number): number;
}

interface Lane {
  name: string;
  top: number;
  height: number;
  rows: Bar[][];
  marks: Line[];
}

type Pen = CanvasRenderingContext2D;
type Child = Node | string | false | null | undefined;
type Attributes = Record<string, string | number | false | null | undefined>;
