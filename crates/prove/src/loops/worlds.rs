//! Plain inputs on which to run a pair.

use bezoar_interp::{Input, Location, ObjectId, SharedObject, SymbolName, World};
use bezoar_num::Bits;
use bezoar_sem::{Program, Shape, Symbol};

use crate::{Both, Pair, globals};

/// The size of an object that an argument points to, and the bytes of it that a varied world fills.
const OBJECT_SIZE: u64 = 1 << 20;
const FILLED: u64 = 128;
const ALIGN: u64 = 1 << 12;
const MAX_GLOBALS: usize = 1 << 10;

/// Worlds whose numbers are those of any `hint`, are all 1, and are all large. Each pointer has an object
/// to itself.
pub(super) fn worlds(pair: Pair, programs: Both<Program>, hint: &[Vec<Bits>]) -> Option<Vec<World>> {
    let symbols = symbols(programs)?;
    let params = &pair.source.function().signature.params;
    let shapes: Vec<_> = params.iter().map(|ty| programs.source.shapes(ty).ok()).collect::<Option<_>>()?;
    let world = |varied, number: &dyn Fn(usize, usize, u32) -> Bits| {
        let mut world = symbols.clone();
        for (arg, shapes) in shapes.iter().enumerate() {
            let lanes = shapes.iter().enumerate();
            let lanes = lanes
                .map(|(lane, &shape)| input(&mut world, shape, number(arg, lane, shape.width), varied))
                .collect();
            world.args.push(lanes);
        }
        world
    };
    let mut worlds =
        Vec::from_iter((!hint.is_empty()).then(|| world(false, &|arg, lane, _| hint[arg][lane].clone())));
    worlds.push(world(true, &|_, _, width| Bits::new(width, 1)));
    worlds.push(world(false, &|_, _, width| Bits::signed_max(width)));
    Some(worlds)
}

/// Adds an object past all others.
fn add_object(world: &mut World, size: u64, writable: bool) -> (ObjectId, u64) {
    let end = world.objects.values().next_back().map_or(1, |last| last.base + last.size + 1);
    let (id, base) = (ObjectId(world.objects.len() as u32 + 1), end.next_multiple_of(ALIGN));
    world.objects.insert(id, SharedObject { base, size, writable, heap: false, alive: true });
    (id, base)
}

/// A number, or a pointer to a new object, whose first bytes are not all zero if `varied`.
fn input(world: &mut World, shape: Shape, number: Bits, varied: bool) -> Input {
    if !shape.pointer {
        return Input::defined(number);
    }
    let (object, base) = add_object(world, OBJECT_SIZE, true);
    let byte =
        |offset: u64| (Location { object, offset }, Input::defined(Bits::new(8, (1 + offset % 7).into())));
    world.bytes.extend((0..FILLED).step_by(4).filter(|_| varied).map(byte));
    Input { object, ..Input::defined(Bits::new(shape.width, base.into())) }
}

/// A world with an object for each global, unless the modules disagree on one or there is little room.
fn symbols(programs: Both<Program>) -> Option<World> {
    let mut world = World::default();
    for program in programs.iter() {
        for (id, global) in program.module.globals.iter() {
            let ids = Both::new(|side| programs[side].module.global_named(&global.name));
            if let (Some(source), Some(target)) = (ids.source, ids.target) {
                globals::agree(programs, Both { source, target }).then_some(())?;
            }
            let (name, variable) = (SymbolName::of(program.module, Symbol::Global(id)), global.variable());
            let size = variable.filter(|it| it.ty.is_sized()).map_or(1, |it| program.alloc_size(&it.ty));
            (size <= OBJECT_SIZE && global.align <= Some(ALIGN) && world.objects.len() < MAX_GLOBALS)
                .then_some(())?;
            if !world.symbols.contains_key(&name) {
                let (object, _) = add_object(&mut world, size, variable.is_some_and(|it| !it.constant));
                world.symbols.insert(name, object);
            }
        }
    }
    (programs.source.address_width() >= u32::BITS).then_some(world)
}
