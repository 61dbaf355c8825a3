//! Breaks on the timeline: a tick for each, and a mark for the first, and for each joint that gives way.

use std::sync::{Arc, Weak};

use eframe::egui::{CursorIcon, Id, Rect, Role, Shape, Stroke, Ui, Vec2, pos2, vec2};
use manyworlds_physics::BreakCause;
use manyworlds_shot::GoalKind;

use super::TimeAxis;
use crate::command::{Addition, Note, UiCommand};
use crate::session::{Item, Playing, Session};
use crate::ui::{UiContext, icons, widgets};

/// No more joints get a mark of their own.
const MOST_JOINTS: usize = 12;

struct BreakMark {
    name: String,
    icon: &'static str,
    time: f64,
    /// Those that a drag of it sets a goal for.
    bodies: Vec<usize>,
}

/// What is shown of a world's breaks. It is kept from frame to frame, since a tower has thousands.
struct BreakMarks {
    playing: Weak<Playing>,
    subject: Vec<usize>,
    times: Vec<f64>,
    marks: Vec<BreakMark>,
}

impl BreakMarks {
    fn of(ui: &Ui, session: &Session, playing: &Arc<Playing>) -> Arc<Self> {
        let (id, subject) = (Id::unique("marks of breaks"), session.breakable());
        let is_same = |it: &Arc<Self>| it.playing.as_ptr() == Arc::as_ptr(playing) && it.subject == subject;
        if let Some(known) = ui.data(|data| data.get_temp(id)).filter(is_same) {
            return known;
        }
        let (breaks, shot) = (playing.motion.breaks(), &playing.stage.shot);
        let overloads = breaks.iter().filter(|it| matches!(it.cause, BreakCause::Overload { .. }));
        let joints = Vec::from_iter(overloads.take(MOST_JOINTS).map(|it| BreakMark {
            name: format!("A joint of {} breaks", shot.bodies[it.body].uncut().name),
            icon: icons::SNAPPED,
            time: it.time,
            bodies: session.bodies_of(&session.uncut_item(it.body)),
        }));
        let first = session.first_break(&subject).filter(|&time| joints.iter().all(|it| it.time != time));
        let first = first.map(|time| {
            let name = match session.names_of(&subject)[..] {
                [only] => format!("{only} breaks"),
                _ => "The first break".into(),
            };
            BreakMark { name, icon: icons::BREAK, time, bodies: subject.clone() }
        });
        let mut times = Vec::from_iter(breaks.iter().map(|it| it.time));
        times.dedup();
        let marks = first.into_iter().chain(joints).collect();
        let all = Arc::new(Self { playing: Arc::downgrade(playing), subject, times, marks });
        ui.data_mut(|data| data.insert_temp(id, all.clone()));
        all
    }
}

/// Returns where along the timeline it has put marks.
pub fn show(ui: &Ui, cx: &mut UiContext, axis: &TimeAxis) -> Vec<f32> {
    wanted(ui, cx, axis);
    let playing = cx.session.playing().filter(|it| !it.is_foreign && !it.motion.breaks().is_empty());
    let Some(all) = playing.map(|playing| BreakMarks::of(ui, cx.session, playing)) else { return Vec::new() };
    let mut ticks = Vec::from_iter(all.times.iter().map(|&time| axis.x(time).round()));
    ticks.dedup();
    for x in ticks {
        ui.painter().vline(x, axis.y(17.0)..=axis.y(26.0), Stroke::new(1.5, cx.palette.outline));
    }
    let mut taken: Vec<f32> = Vec::new();
    for (place, it) in all.marks.iter().enumerate() {
        if taken.iter().all(|x| (x - axis.x(it.time)).abs() >= 2.0 * widgets::BADGE) {
            taken.push(axis.x(it.time));
            mark(ui, cx, axis, it, ui.make_persistent_id(("break", place)));
        }
    }
    taken
}

/// The span in which each goal asks for a break.
fn wanted(ui: &Ui, cx: &UiContext, axis: &TimeAxis) {
    for goal in cx.session.shot().goals.iter().filter(|goal| goal.enabled) {
        let Some([from, to]) = goal.events.breakage.during else { continue };
        let (color, at) = (cx.goal_look(goal.kind).1, pos2(axis.x(from.midpoint(to)), axis.y(27.0)));
        ui.painter().hline(axis.x(from)..=axis.x(to), at.y + 2.0, Stroke::new(2.0, color));
        let corners = [vec2(0.0, -6.0), vec2(5.0, 2.0), vec2(-5.0, 2.0)].map(|corner| at + corner);
        ui.painter().add(Shape::convex_polygon(corners.into(), color, Stroke::NONE));
    }
}

fn mark(ui: &Ui, cx: &mut UiContext, axis: &TimeAxis, mark: &BreakMark, id: Id) {
    let (session, at) = (&mut *cx.session, pos2(axis.x(mark.time), axis.y(8.0)));
    let rect = Rect::from_center_size(at, Vec2::splat(2.0 * widgets::BADGE));
    let response = widgets::hotspot(ui, rect, id, Role::Slider, &mark.name);
    widgets::badge(ui.painter(), cx.palette, at, mark.icon, cx.palette.outline, response.hovered());
    // The built shot may be yet to have the goal that this drag has added.
    if response.drag_started() {
        ui.data_mut(|data| data.insert_temp(id, session.break_goal(&mark.bodies)));
    }
    let goal = ui.data(|data| data.get_temp::<(GoalKind, usize)>(id));
    match (goal, response.interact_pointer_pos()) {
        (Some(goal), Some(pointer)) if response.dragged() => {
            session.seek(axis.time(pointer.x));
            session.time_break(goal, &mark.bodies, session.playback.time.min(session.shot().duration));
        }
        (Some((kind, index)), _) if response.drag_stopped() => {
            session.selected = Item::Table(kind.word(), index)
        }
        _ if response.clicked() || response.secondary_clicked() => session.seek(mark.time),
        _ => {}
    }
    let tip = format!(
        "{}, on frame {}. Drag it to another, or right-click",
        mark.name,
        session.frame_number(mark.time)
    );
    response.on_hover_cursor(CursorIcon::ResizeHorizontal).on_hover_text(tip).context_menu(|ui| {
        cx.menu_items(ui, [Note::Breaks, Note::StaysWhole].map(|it| UiCommand::Add(Addition::Note(it))));
    });
}
