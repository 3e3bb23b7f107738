//! Runs work in parallel, and hands over the results in order.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, Scope};

/// The prover recurses over terms and calls. Pages that are never touched cost nothing.
const STACK_SIZE: usize = 256 << 20;

/// Splits each input into tasks, performs those, and passes each result to `emit` as soon as all
/// earlier ones have been passed. It stops early if `emit` breaks.
///
/// There are at most `jobs` threads, by default one for each core, and they start only when work is
/// waiting. An input is drawn and split only when no task is left, so few are in memory at once.
pub fn run<I: Send, T: Send, R: Send>(
    jobs: Option<NonZeroUsize>,
    inputs: impl IntoIterator<Item = I, IntoIter: Send>,
    split: impl Fn(I) -> Vec<T> + Sync,
    perform: impl Fn(T) -> R + Sync,
    mut emit: impl FnMut(R) -> ControlFlow<()> + Send,
) {
    let queue = Queue {
        inputs: Box::new(inputs.into_iter().enumerate()),
        tasks: BTreeMap::new(),
        splitting: 0,
        threads: 1,
        stopped: false,
    };
    let pool = Pool {
        jobs: jobs.map_or_else(OnceLock::new, OnceLock::from),
        split: &split,
        perform: &perform,
        queue: Mutex::new(queue),
        changed: Condvar::new(),
        results: Mutex::new(Results { waiting: BTreeMap::new(), next: (0, 0), emit: &mut emit }),
    };
    thread::scope(|scope| pool.start_thread(scope).expect("the first worker thread can be started"));
}

/// Runs `work`, and gives the message of any panic as an internal error.
pub(crate) fn contain<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str);
        format!("internal error: {}", message.or(payload.downcast_ref().copied()).unwrap_or("a panic"))
    })
}

/// Locks data that a panic cannot leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The number of an input, and of one of its tasks.
type Position = (usize, usize);

struct Pool<'a, I, T, R> {
    jobs: OnceLock<NonZeroUsize>,
    split: &'a (dyn Fn(I) -> Vec<T> + Sync),
    perform: &'a (dyn Fn(T) -> R + Sync),
    queue: Mutex<Queue<'a, I, T>>,
    changed: Condvar,
    results: Mutex<Results<'a, R>>,
}

struct Queue<'a, I, T> {
    inputs: Box<dyn Iterator<Item = (usize, I)> + Send + 'a>,
    tasks: BTreeMap<Position, T>,
    /// How many inputs are being split.
    splitting: usize,
    threads: usize,
    stopped: bool,
}

enum Work<I, T> {
    Split(usize, I),
    Perform(Position, T),
}

struct Results<'a, R> {
    /// `None` stands after the last task of an input.
    waiting: BTreeMap<Position, Option<R>>,
    next: Position,
    emit: &'a mut (dyn FnMut(R) -> ControlFlow<()> + Send),
}

impl<'a, I: Send + 'a, T: Send, R: Send> Pool<'a, I, T, R> {
    fn start_thread<'s>(&'s self, scope: &'s Scope<'s, '_>) -> std::io::Result<()> {
        let work = move || {
            if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| self.work(scope))) {
                self.stop();
                panic::resume_unwind(payload);
            }
        };
        thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work).map(drop)
    }

    fn work<'s>(&'s self, scope: &'s Scope<'s, '_>) {
        while let Some(work) = self.take(scope) {
            match work {
                Work::Perform(position, task) => self.deliver(position, Some((self.perform)(task))),
                Work::Split(number, input) => {
                    let tasks = (self.split)(input);
                    self.deliver((number, tasks.len()), None);
                    let mut queue = lock(&self.queue);
                    queue.tasks.extend(tasks.into_iter().enumerate().map(|(at, task)| ((number, at), task)));
                    queue.splitting -= 1;
                    self.changed.notify_all();
                }
            }
        }
    }

    /// The earliest work that is left, waiting for it if some may yet come.
    fn take<'s>(&'s self, scope: &'s Scope<'s, '_>) -> Option<Work<I, T>> {
        let must_wait = |queue: &mut Queue<I, T>| !queue.stopped && !queue.has_work() && queue.splitting > 0;
        let mut queue = self.changed.wait_while(lock(&self.queue), must_wait).ok()?;
        if queue.stopped {
            return None;
        }
        let work = match queue.tasks.pop_first() {
            Some((position, task)) => Work::Perform(position, task),
            None => {
                let Some((number, input)) = queue.inputs.next() else {
                    queue.inputs = Box::new(std::iter::empty());
                    let may_get_tasks = queue.splitting > 0;
                    drop(queue);
                    return if may_get_tasks { self.take(scope) } else { None };
                };
                queue.splitting += 1;
                Work::Split(number, input)
            }
        };
        let cores = || thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        // If the system refuses another thread, those that run do the work.
        if queue.has_work() && queue.threads < self.jobs.get_or_init(cores).get() {
            queue.threads += usize::from(self.start_thread(scope).is_ok());
        }
        Some(work)
    }

    fn deliver(&self, position: Position, result: Option<R>) {
        if lock(&self.results).add(position, result).is_break() {
            self.stop();
        }
    }

    fn stop(&self) {
        lock(&self.queue).stopped = true;
        self.changed.notify_all();
    }
}

impl<I, T> Queue<'_, I, T> {
    fn has_work(&self) -> bool {
        !self.tasks.is_empty() || self.inputs.size_hint().1 != Some(0)
    }
}

impl<R> Results<'_, R> {
    /// After a break `next` stays at a result that is gone, so nothing more is emitted.
    fn add(&mut self, position: Position, result: Option<R>) -> ControlFlow<()> {
        self.waiting.insert(position, result);
        while let Some(entry) = self.waiting.remove(&self.next) {
            let (input, task) = self.next;
            self.next = match entry {
                Some(result) => (self.emit)(result).map_continue(|()| (input, task + 1))?,
                None => (input + 1, 0),
            };
        }
        ControlFlow::Continue(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run_until(jobs: usize, last: Position) -> Vec<Position> {
        let mut seen = Vec::new();
        let split = |input| (0..input % 4).map(|task| (input, task)).collect();
        let perform = |position: Position| {
            thread::sleep(std::time::Duration::from_micros(300 * (3 - position.1 as u64)));
            position
        };
        run(NonZeroUsize::new(jobs), 0..40, split, perform, |position| {
            seen.push(position);
            if position == last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        seen
    }

    #[test]
    fn results_come_in_order_and_stop_at_a_break() {
        let all: Vec<_> = (0..40).flat_map(|input| (0..input % 4).map(move |task| (input, task))).collect();
        for jobs in [1, 2, 7] {
            assert_eq!(run_until(jobs, (99, 0)), all);
            assert_eq!(run_until(jobs, all[10]), all[..=10]);
        }
    }

    #[test]
    fn the_tasks_of_one_input_run_at_once() {
        let (barrier, mut count) = (std::sync::Barrier::new(3), 0);
        let emit = |_| {
            count += 1;
            ControlFlow::Continue(())
        };
        run(NonZeroUsize::new(3), vec![[(); 3]], Vec::from, |()| barrier.wait(), emit);
        assert_eq!(count, 3);
    }

    #[test]
    fn a_panic_becomes_its_message() {
        assert_eq!(contain(|| panic!("fixed")), Err::<(), _>("internal error: fixed".into()));
        let number = std::hint::black_box(7);
        assert_eq!(contain(|| panic!("made {number}")), Err::<(), _>("internal error: made 7".into()));
    }
}
