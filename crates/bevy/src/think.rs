//! The system that updates the crowd: it fetches the components of the NPCs that are due, and lets them think on Bevy's threads.

use std::mem::ManuallyDrop;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use bevy_tasks::ComputeTaskPool;
use bevy_time::Time;
use npc_mind::crowd::Batch;

use crate::directory::Directory;
use crate::owner::{Bodies, Body, Borrowed, Surroundings};
use crate::warnings::Warnings;
use crate::{BevyGame, Npcs};

/// Fewer thinks than this are not worth waking another thread for.
const SHORTEST_SHARE: usize = 64;
/// Some thinks take longer than others, so a thread that is done early takes another share.
const SHARES_FOR_EACH_THREAD: usize = 4;
/// Looking one entity up costs about as much as walking past this many in a query.
const COST_OF_LOOKING_UP: usize = 12;

/// The system's own state.
pub(crate) struct Thinking {
    is_parallel: bool,
    /// By the index of each entity that is due: its position among those, from 1. All others have 0.
    ranks: Vec<u32>,
    warnings: Warnings,
}

/// An NPC's entity and components. It is `None` if they are not to be had.
type Fetched<'a, G> = Option<(Entity, Body<'a, G>)>;

impl Thinking {
    pub(crate) fn new(is_parallel: bool) -> Self {
        Self { is_parallel, ranks: Vec::new(), warnings: Warnings::default() }
    }

    pub(crate) fn into_system<G: BevyGame>(mut self) -> impl System<In = (), Out = ()> {
        IntoSystem::into_system(
            move |npcs: ResMut<Npcs<G>>,
                  time: Res<Time>,
                  mut borrowed: ParamSet<(Borrowed<G>,)>,
                  mut commands: Commands| {
                // Virtual time that is paused gives a step of zero, in a schedule that still runs.
                if time.delta().is_zero() {
                    return;
                }
                let missing = borrowed.p0().1.err();
                match missing {
                    None => self.step(npcs.into_inner(), &time, &mut borrowed, &mut commands),
                    Some(missing) if !npcs.is_empty() => self.warnings.of_resource(&missing),
                    Some(_) => {}
                }
            },
        )
        .with_name("bevy_npc_mind::think")
    }

    fn step<G: BevyGame>(
        &mut self,
        Npcs { crowd, knowledge, steps, .. }: &mut Npcs<G>,
        time: &Time,
        borrowed: &mut ParamSet<(Borrowed<G>,)>,
        commands: &mut Commands,
    ) {
        *steps += 1;
        let report = crowd.update_in_batches(time.delta(), |batches| {
            let (bodies, resources, entities, allocator) = borrowed.p0();
            // It is borrowed for as long as its own lifetime, which Rust allows only if no destructor follows.
            let Ok(resources) = &*ManuallyDrop::new(resources) else { return };
            let surroundings = Surroundings { knowledge, resources, entities, allocator };
            let mut fetched = self.fetch::<G>(batches, &knowledge.directory, bodies, commands);
            for mut queue in self.share_out(batches, &mut fetched, &surroundings) {
                commands.append(&mut queue);
            }
        });
        // Each keeps its address until then, for the observers of what it has triggered.
        for entity in
            report.despawned.iter().filter_map(|it| knowledge.directory.entity_of(it.address))
        {
            commands.entity(entity).try_despawn();
        }
    }

    /// The components of each agent in `batches`, in the same order. Safe Rust can lend those to several threads only if
    /// they all come out of one pass over the query.
    fn fetch<'a, G: BevyGame>(
        &mut self,
        batches: &[Batch<G>],
        directory: &Directory,
        bodies: Bodies<'a, G>,
        commands: &mut Commands,
    ) -> Vec<Fetched<'a, G>> {
        let by_slot = directory.by_slot();
        let slots = || batches.iter().flat_map(Batch::slots);
        let due = || slots().map(|slot| by_slot.get(slot).copied().flatten());
        let (ranks, mut count, mut wanted) = (&mut self.ranks, 0, 0);
        due().for_each(|entity| {
            count += 1;
            if let Some(index) = entity.map(|entity| entity.index_u32() as usize) {
                if ranks.len() <= index {
                    ranks.resize(index + 1, 0);
                }
                ranks[index] = count;
                wanted += 1;
            }
        });

        let mut fetched = Vec::with_capacity(count as usize);
        let keep = |(entity, body): (Entity, Body<'a, G>)| {
            if let Some(rank @ 1..) = ranks.get_mut(entity.index_u32() as usize) {
                // Most come in order, and are then written only once.
                let position = std::mem::take(rank) as usize - 1;
                if position == fetched.len() {
                    fetched.push(Some((entity, body)));
                } else {
                    fetched.resize_with(fetched.len().max(position + 1), || None);
                    fetched[position] = Some((entity, body));
                }
                wanted -= 1;
            }
        };
        if count as usize * COST_OF_LOOKING_UP >= by_slot.len() {
            bodies.into_iter().for_each(keep);
        } else {
            let entities = EntityHashSet::from_iter(due().flatten());
            bodies.iter_many_unique_inner(entities).flatten().for_each(keep);
        }
        fetched.resize_with(count as usize, || None);

        if wanted > 0 {
            for entity in due().flatten() {
                if std::mem::take(&mut ranks[entity.index_u32() as usize]) > 0 {
                    self.warnings.of_components::<G>(entity, commands);
                }
            }
        }
        fetched
    }

    /// Runs the batches, and gives their commands in the same order whichever thread has run them.
    fn share_out<'a, G: BevyGame>(
        &self,
        batches: &mut [Batch<G>],
        mut fetched: &mut [Fetched<'a, G>],
        surroundings: &'a Surroundings<'a, G>,
    ) -> Vec<CommandQueue> {
        let pool = ComputeTaskPool::try_get().filter(|it| self.is_parallel && it.thread_num() > 1);
        let Some(pool) = pool.filter(|_| fetched.len() >= 2 * SHORTEST_SHARE) else {
            return vec![run(batches, fetched, surroundings)];
        };
        let shares =
            (pool.thread_num() * SHARES_FOR_EACH_THREAD).min(fetched.len() / SHORTEST_SHARE);
        pool.scope(|scope| {
            for share in batches.chunks_mut(batches.len().div_ceil(shares)) {
                let count = share.iter().map(|batch| batch.slots().len()).sum();
                let own = fetched.split_off_mut(..count).unwrap_or_default();
                scope.spawn(async move { run(share, own, surroundings) });
            }
        })
    }
}

fn run<'a, G: BevyGame>(
    batches: &mut [Batch<G>],
    fetched: &mut [Fetched<'a, G>],
    surroundings: &'a Surroundings<'a, G>,
) -> CommandQueue {
    let (mut fetched, mut queue) = (fetched.iter_mut(), CommandQueue::default());
    for batch in batches {
        batch.run(
            #[inline(always)]
            |thinker, (), _| match fetched.next().and_then(Option::take) {
                Some(body) => surroundings.lend(
                    body,
                    &mut queue,
                    #[inline(always)]
                    |npc| thinker.think(npc),
                ),
                None => thinker.skip(),
            },
        );
    }
    queue
}
