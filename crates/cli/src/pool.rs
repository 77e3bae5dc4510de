//! An allocator that serves the first small blocks from one fixed arena, and leaves the rest to the system's.
//!
//! A run is short and makes tens of thousands of small strings, on which the system's allocator spends a sixth of the
//! time. Of the crates that were measured, mimalloc doubles the peak memory and slows each start, and talc gains little.

#![allow(unsafe_code)]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::{Cell, UnsafeCell},
    ptr,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

/// Every block is aligned to this, and as long as a multiple of it.
const STEP: usize = 16;
const LARGEST: usize = 1024;
/// Also the most that can lie unused, since a free block serves only its own size and thread.
const ARENA_BYTES: usize = 2 << 20;
/// After the first, each stretch of the arena gets its pages in one call, which costs less than a fault for each.
const STRETCH: usize = 64 << 10;

#[repr(align(4096))]
struct Arena(UnsafeCell<[u8; ARENA_BYTES]>);

// SAFETY: `USED` gives each stretch of it away once.
unsafe impl Sync for Arena {}

static ARENA: Arena = Arena(UnsafeCell::new([0; ARENA_BYTES]));
static USED: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// For each class, a list of free blocks, in which each holds the address of the next.
    static FREE: [Cell<*mut u8>; LARGEST / STEP + 1] =
        const { [const { Cell::new(ptr::null_mut()) }; LARGEST / STEP + 1] };
}

pub struct Pool;

/// The length of a block in steps.
fn class_of(size: usize) -> usize {
    size.div_ceil(STEP)
}

fn is_small(layout: Layout) -> bool {
    layout.size() <= LARGEST && layout.align() <= STEP
}

fn is_in_arena(block: *mut u8) -> bool {
    block.addr().wrapping_sub(ARENA.0.get().addr()) < ARENA_BYTES
}

fn take(class: usize) -> Option<*mut u8> {
    let reused = FREE.with(|free| {
        let first = Some(free[class].get()).filter(|first| !first.is_null())?;
        // SAFETY: `dealloc` wrote an address into each block of the list, and nobody has had the block since.
        free[class].set(unsafe { first.cast::<*mut u8>().read() });
        Some(first)
    });
    reused.or_else(|| {
        // The first look keeps the count from growing on, and so from wrapping.
        let start = (USED.load(Relaxed) < ARENA_BYTES).then(|| USED.fetch_add(class * STEP, Relaxed))?;
        let (arena, end) = (ARENA.0.get().cast::<u8>(), start + class * STEP);
        if start / STRETCH < end / STRETCH && end < ARENA_BYTES {
            // SAFETY: the stretch is in the arena, and no byte of it changes. An old kernel refuses, which is fine.
            unsafe { libc::madvise(arena.add(end - end % STRETCH).cast(), STRETCH, libc::MADV_POPULATE_WRITE) };
        }
        (end <= ARENA_BYTES).then(|| arena.wrapping_add(start))
    })
}

// Inlined into every caller, these would add a megabyte.
// SAFETY: a block of the arena has one holder or is in one list, and keeps its class. Any other is the system's, with
// the caller's layout. No size is zero, so every block has room for an address.
unsafe impl GlobalAlloc for Pool {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let pooled = is_small(layout).then(|| take(class_of(layout.size()))).flatten();
        pooled.unwrap_or_else(|| unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if is_in_arena(block) {
            let next = FREE.with(|free| free[class_of(layout.size())].replace(block));
            unsafe { block.cast::<*mut u8>().write(next) }
        } else {
            unsafe { System.dealloc(block, layout) }
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if !is_in_arena(block) {
            return unsafe { System.realloc(block, layout, size) };
        }
        if class_of(size) == class_of(layout.size()) {
            return block;
        }
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

/// The test binary allocates through the pool too. One test, since the arena is used up only once.
#[test]
fn blocks_keep_their_bytes_in_the_arena_and_past_its_end() {
    #[repr(align(64))]
    struct Wide(#[expect(dead_code)] u8);

    let first = Box::into_raw(Box::new([1_u8; 40]));
    drop(unsafe { Box::from_raw(first) });
    let second = Box::new([2_u8; 48]);
    assert!(is_in_arena(first.cast()) && second.as_ptr().addr() == first.addr(), "a free block is used again");
    assert!([Box::new(Wide(0)), Box::new(Wide(0))].iter().all(|wide| ptr::from_ref(&**wide).addr() % 64 == 0));

    let resize = |blocks: &mut Vec<Vec<u8>>, round: usize| {
        for (index, block) in blocks.iter_mut().enumerate() {
            assert!(block.iter().all(|byte| *byte == index as u8), "block {index} changed before round {round}");
            block.resize((index * 7 + round * 389) % (LARGEST + 200), index as u8);
            block.shrink_to_fit();
        }
    };
    let mut lots = vec![vec![Vec::new(); 2000]; 4];
    for round in 0..6 {
        // New threads each round, so that blocks are freed by another than the one that got them.
        std::thread::scope(|scope| lots.iter_mut().for_each(|lot| drop(scope.spawn(move || resize(lot, round)))));
    }
    assert!(USED.load(Relaxed) >= ARENA_BYTES, "the arena was not used up");
}
