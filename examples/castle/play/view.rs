//! Drawing the game. Panels give way as the window shrinks, and the map scrolls with the thief.

use npc_mind::Mind;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Paragraph, Wrap};

use super::Session;
use crate::grid::{Cell, Tile};
use crate::guard::{Body, Castle};
use crate::tasks::can_see;
use crate::thief::MOST_WOUNDS;

const KEYS: &str = "arrows sneak (shift runs) · f script · t throw · space pause · . step · \
                    tab guard · k save · l load · q quit";
/// Working out what each of a large garrison sees would take longer than a frame.
const MOST_SIGHTS: usize = 40;
const MOST_LISTED: usize = 8;

pub(super) fn draw(screen: &mut Frame, session: &Session) {
    let (area, rows) = (screen.area(), &session.game.world().level.grid.rows);
    let keys_height = if area.height < 12 {
        0
    } else {
        KEYS.chars().count().div_ceil(area.width.max(1).into()).min(2)
    };
    let [status, body, keys] = Layout::vertical([
        Constraint::Length(1),
        Constraint::Fill(1),
        Constraint::Length(keys_height as u16),
    ])
    .areas(area);
    let map_width = rows.first().map_or(0, Vec::len) as u16 + 2;
    let left_width = if area.width < 60 {
        area.width
    } else {
        map_width.max(area.width * 2 / 5).min(area.width - 28)
    };
    let [left, right] =
        Layout::horizontal([Constraint::Length(left_width), Constraint::Fill(1)]).areas(body);
    let [map, story] =
        Layout::vertical([Constraint::Length(rows.len() as u16 + 2), Constraint::Fill(1)])
            .areas(left);
    let listed = session.game.guards().len().min(MOST_LISTED) as u16;
    let list_height = if right.height < 16 { 0 } else { listed + 2 };
    let [list, mind] =
        Layout::vertical([Constraint::Length(list_height), Constraint::Fill(1)]).areas(right);

    screen.render_widget(status_line(session), status);
    screen.render_widget(Paragraph::new(KEYS).dark_gray().wrap(Wrap { trim: true }), keys);
    draw_map(screen, map, session);
    screen.render_widget(story_panel(session), story);
    screen.render_widget(guard_list(session), list);
    screen.render_widget(mind_panel(session), mind);
}

fn status_line(session: &Session) -> Line<'static> {
    let (game, thief) = (&session.game, &session.game.world().thief);
    let aim = match (thief.is_steered(), thief.has_loot) {
        (false, _) => "watching the script",
        (true, false) => "steal the $",
        (true, true) => "get back to the >",
    };
    Line::from_iter([
        if session.is_paused { " PAUSED ".black().on_yellow() } else { "".into() },
        format!(" frame {} · ", game.frame()).into(),
        aim.bold(),
        format!(" · hauls {} · wounds {}/{MOST_WOUNDS}", thief.hauls, thief.wounds).into(),
    ])
}

/// The colours of a guard and of what he sees.
fn colours(mind: &Mind<Castle>) -> (Color, Color) {
    match mind.states().len() {
        _ if mind.memory().alert.band(mind.now()) == "chase" => {
            (Color::LightRed, Color::Indexed(52))
        }
        0 | 1 => (Color::LightGreen, Color::Indexed(236)),
        _ => (Color::Yellow, Color::Indexed(58)),
    }
}

fn draw_map(screen: &mut Frame, area: Rect, session: &Session) {
    let (world, guards) = (session.game.world(), session.game.guards());
    let inner = if area.height < 8 { area } else { Block::bordered().inner(area) };
    if inner != area {
        screen.render_widget(Block::bordered().title("Castle").dark_gray(), area);
    }
    let (rows, thief) = (&world.level.grid.rows, &world.thief);
    let scroll = |centre: i16, view: u16, size: usize| {
        (centre - view as i16 / 2).min(size as i16 - view as i16).max(0)
    };
    let corner = Cell {
        x: scroll(thief.at.x, inner.width, rows.first().map_or(0, Vec::len)),
        y: scroll(thief.at.y, inner.height, rows.len()),
    };
    let mut paint = |cell: Cell, symbol: Option<char>, style: Style| {
        let Cell { x, y } = corner.towards(cell);
        if (0..inner.width as i16).contains(&x) && (0..inner.height as i16).contains(&y) {
            let place =
                screen.buffer_mut()[(inner.x + x as u16, inner.y + y as u16)].set_style(style);
            symbol.map(|symbol| place.set_char(symbol));
        }
    };

    let cells =
        (0..).zip(rows).flat_map(|(y, row)| (0..row.len() as i16).map(move |x| Cell { x, y }));
    let in_view =
        |cell: &Cell| cell.distance(corner) <= u32::from(inner.width) + u32::from(inner.height);
    for cell in cells.filter(in_view) {
        let tile = world.level.grid.tile(cell);
        let colour = match tile {
            Tile::Wall => Color::Gray,
            Tile::Door => Color::Indexed(172),
            Tile::Floor => Color::DarkGray,
            Tile::Shadow => Color::Blue,
        };
        paint(cell, Some(world.symbol(cell)), Style::new().fg(colour));
        let mut watchers = guards.iter().take(MOST_SIGHTS).filter(|_| tile != Tile::Wall);
        if let Some((_, mind, _)) =
            watchers.find(|(_, mind, body)| can_see(body, world, cell, mind.memory().traits.sight))
        {
            paint(cell, None, Style::new().bg(colours(mind).1));
        }
    }

    let (goal, symbol) = if thief.has_loot { (thief.home, '>') } else { (thief.vault, '$') };
    paint(goal, Some(symbol), Style::new().light_yellow().bold());
    world
        .stone
        .iter()
        .for_each(|&(at, _)| paint(at, Some('*'), Style::new().light_magenta().bold()));
    let initial = |body: &Body| body.name.rsplit('/').next()?.chars().next();
    for (mind, body) in session.game.residents() {
        paint(body.at, initial(body), Style::new().fg(colours(mind).0));
    }
    for (id, mind, body) in guards.iter() {
        let style = Style::new().fg(colours(mind).0).bold();
        paint(
            body.at,
            initial(body),
            if Some(id) == session.selected { style.reversed() } else { style },
        );
    }
    thief
        .position()
        .into_iter()
        .for_each(|at| paint(at, Some('@'), Style::new().light_cyan().bold()));
}

fn panel<'a>(
    title: impl Into<Line<'a>>,
    lines: impl IntoIterator<Item = Line<'a>>,
) -> Paragraph<'a> {
    let block = Block::bordered().title(title).border_style(Color::DarkGray);
    Paragraph::new(Vec::from_iter(lines)).block(block)
}

fn story_panel<'a>(session: &'a Session) -> Paragraph<'a> {
    match &session.fault {
        Some(fault) => panel("Not reloaded", fault.lines().map(Line::from))
            .light_red()
            .wrap(Wrap { trim: false }),
        None => panel("Story, newest first", session.story.iter().map(|line| line.as_str().into())),
    }
}

fn guard_list<'a>(session: &'a Session) -> Paragraph<'a> {
    let guards = session.game.guards();
    let place = guards.iter().position(|(id, ..)| Some(id) == session.selected).unwrap_or(0);
    let listed = guards.iter().skip(place.saturating_sub(MOST_LISTED - 1)).take(MOST_LISTED);
    let lines = listed.map(|(id, mind, body)| {
        let level = mind.memory().alert.level(mind.now());
        let filled = (level / 10.0).ceil().min(10.0) as usize;
        Line::from_iter([
            Span::from(format!(
                "{}{:<9}",
                if Some(id) == session.selected { '>' } else { ' ' },
                body.name
            )),
            "█".repeat(filled).fg(colours(mind).0),
            "░".repeat(10 - filled).dark_gray(),
            format!("{level:4.0} {}", mind.state_name().unwrap_or_default()).into(),
        ])
    });
    panel("Alert", lines)
}

fn mind_panel<'a>(session: &'a Session) -> Paragraph<'a> {
    let guards = session.game.guards();
    let Some((mind, body)) = session.selected.and_then(|id| guards.mind(id).zip(guards.body(id)))
    else {
        return panel("No guard", []);
    };
    let tree = mind.to_string();
    let lines = tree.lines().map(|line| {
        let (name, rest) = line.split_at(line.find(['{', '(']).unwrap_or(line.len()));
        let colour = if line.starts_with(' ') { Color::Reset } else { Color::Cyan };
        Line::from_iter([name.to_owned().fg(colour), rest.to_owned().dark_gray()])
    });
    panel(body.name.as_str(), lines)
}
