//! Checks the CFG analyses against their definitions, on random graphs.

use bezoar_ir::{BlockId, Cfg, EntityRef, parse};

/// A graph, as the targets of each block and as a CFG.
fn random_graph(random: &mut fastrand::Rng) -> (Vec<Vec<usize>>, Cfg) {
    let count = random.usize(2..12);
    let graph: Vec<Vec<_>> =
        (0..count).map(|_| (0..random.usize(..4)).map(|_| random.usize(1..count)).collect()).collect();
    let block = |(index, targets): (usize, &Vec<usize>)| {
        let labels: Vec<_> = targets.iter().map(|target| format!("label %{target}")).collect();
        format!("{index}: indirectbr ptr null, [{}]\n", labels.join(", "))
    };
    let blocks: String = graph.iter().enumerate().map(block).collect();
    let module = parse(format!("define void @f() {{ {blocks} }}")).unwrap();
    let cfg = Cfg::new(module.functions().next().unwrap().1.body().unwrap());
    (graph, cfg)
}

/// The blocks on the paths from `start` that take only `allowed` edges.
fn reach(graph: &[Vec<usize>], start: usize, allowed: impl Fn(usize, usize) -> bool) -> Vec<usize> {
    let (mut found, mut pending) = (Vec::new(), vec![start]);
    while let Some(block) = pending.pop() {
        if !found.contains(&block) {
            found.push(block);
            pending.extend(graph[block].iter().filter(|&&target| allowed(block, target)));
        }
    }
    found
}

fn for_random_graphs(check: impl Fn(&[Vec<usize>], &Cfg)) {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..2_000 {
        let (graph, cfg) = random_graph(&mut random);
        check(&graph, &cfg);
    }
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |first| (0..count).map(move |second| (first, second)))
}

#[test]
fn dominators_are_on_every_path() {
    for_random_graphs(|graph, cfg| {
        for (above, below) in pairs(graph.len()) {
            let ids = (BlockId::new(above), BlockId::new(below));
            assert_eq!(cfg.predecessors(ids.1).contains(&ids.0), graph[above].contains(&below));

            let enters = |avoid| reach(graph, 0, |from, _| Some(from) != avoid).contains(&below);
            let expected = enters(None) && (above == below || !enters(Some(above)));
            assert_eq!(cfg.dominators().dominates(ids.0, ids.1), expected, "{graph:?}");

            let is_exit = |avoid, block: usize| graph[block].is_empty() && Some(block) != avoid;
            let leaves = |avoid| {
                reach(graph, below, |from, _| Some(from) != avoid).iter().any(|&end| is_exit(avoid, end))
            };
            assert_eq!(
                cfg.post_dominators().dominates(ids.0, ids.1),
                leaves(None) && !leaves(Some(above)),
                "{graph:?}"
            );

            for tree in [cfg.dominators(), cfg.post_dominators()] {
                let through_parent =
                    tree.immediate(ids.1).is_some_and(|parent| tree.dominates(ids.0, parent));
                assert_eq!(through_parent, above != below && tree.dominates(ids.0, ids.1));
            }
        }
    });
}

#[test]
fn loops_hold_the_blocks_that_lead_back_to_their_header() {
    for_random_graphs(|graph, cfg| {
        let dominates = |above, below| cfg.dominators().dominates(BlockId::new(above), BlockId::new(below));
        for (header, block) in pairs(graph.len()) {
            let onward = reach(graph, block, |_, to| to != header && dominates(header, to));
            let expected =
                dominates(header, block) && onward.iter().any(|&latch| graph[latch].contains(&header));
            let (loops, block) = (cfg.loops(), BlockId::new(block));
            let id = loops.headed_by(BlockId::new(header));
            assert_eq!(id.is_some_and(|id| loops.contains(id, block)), expected, "{graph:?}");
            assert_eq!(id.is_some_and(|id| loops[id].blocks.contains(&block)), expected);
        }
        let has_cycle = |allowed: &dyn Fn(usize, usize) -> bool| {
            let closes = |from: usize, to| allowed(from, to) && reach(graph, to, allowed).contains(&from);
            reach(graph, 0, |_, _| true).iter().any(|&from| graph[from].iter().any(|&to| closes(from, to)))
        };
        assert_eq!(cfg.has_cycle(), has_cycle(&|_, _| true));
        assert_eq!(cfg.is_irreducible(), has_cycle(&|from, to| !dominates(to, from)), "{graph:?}");
    });
}
