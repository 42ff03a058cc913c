//! The methods of slices, arrays and ranges.

use crate::compare::{Operands, compare};
use crate::edges;
use crate::observe::note;
use crate::probe::Case;

probe! {
    Reading[] for usize, |case| {
        let array = [3, 1, 4, 1, 5, 9];
        let (items, i, n) = (&array[..case.value], case.rhs, case.n as usize);
        let mut calls = 0;
    }
    ((items.len(), items.is_empty()), array.len());
    (items.get(i), array.get(i));
    (items.get(n..i), items.get(n..=i));
    ((items.get(i..), items.get(..i)), (items.get(..=i), items.get(..)));
    // SAFETY: `n` is at most 5.
    unsafe { (array.get_unchecked(n), array.get_unchecked(n..)) };
    (items.first(), items.last());
    items.split_at(i);
    items.split_at_checked(i);
    (items.split_first(), items.split_last());
    items.contains(&i);
    (items.partition_point(|&x| note(&mut calls, x) < i), calls);
    array.as_slice();
    (array.map(|x| note(&mut calls, x) as u8), calls);
    [0u8; 0].map(f32::from);
    // SAFETY: `n` is at most 5.
    unsafe { array.split_at_unchecked(n) };
    (array.each_ref(), [0u8; 0].each_ref());
    [items.starts_with(&array[..n]), items.starts_with(&[3, 1]), items.starts_with(&array[1..=n])];
    [items.ends_with(&array[n..]), items.ends_with(&[1]), items.ends_with(&[])];
    (items.strip_prefix(&array[..n]), items.strip_prefix(&[3, 2]));
    (items.strip_suffix(&array[n..]), items.strip_suffix(&[4, 1]));
}

probe! {
    Writing[] for usize, |case| {
        let mut array = [3, 1, 4, 1, 5, 9];
        let (items, i, n) = (&mut array[..case.value], case.rhs, case.n as usize);
    }
    (items.get_mut(i).map(|x| *x = 0), array);
    (items.get_mut(n..i).map(|part| part.fill(7)), array);
    // SAFETY: `n` is at most 5.
    (unsafe { *array.get_unchecked_mut(n) = 0 }, array);
    ((items.first_mut().map(|x| *x = 0), items.last_mut().map(|x| *x += 1)), array);
    ({ let (front, back) = items.split_at_mut(i); front.copy_from_slice(back) }, array);
    (items.split_at_mut_checked(i).map(|(_, back)| back.reverse()), array);
    (items.split_first_mut().map(|(first, rest)| rest.fill(*first)), array);
    (items.split_last_mut().map(|(last, rest)| rest.fill(*last)), array);
    (items.swap(i, n), array);
    (array.as_mut_slice().reverse(), array);
    // SAFETY: `n` is at most 5.
    (unsafe { array.split_at_mut_unchecked(n).1.fill(0) }, array);
    ({ let [a, .., b] = array.each_mut(); *a += *b }, array);
    ({ let mut next = i; items.fill_with(|| { next /= 2; next }) }, array);
    (items.clone_from_slice(&[7, 8, 9, 10, 11][..n]), array);
}

probe! {
    Chunks[] for usize, |case| {
        let mut array = [3usize, 1, 4, 1, 5, 9];
        let (items, mut rows) = (&mut array[..case.value], [[1, 2], [3, 4], [5, 6]]);
    }
    (items.as_array::<3>(), items.as_array::<0>());
    (items.as_mut_array().map(|[a, b]| *a += *b), array);
    ((items.first_chunk::<2>(), items.last_chunk::<3>()), items.last_chunk::<0>());
    (items.first_chunk_mut::<2>().map(|chunk| chunk.reverse()), array);
    (items.last_chunk_mut().map(|chunk| *chunk = [0; 3]), array);
    (items.split_first_chunk::<2>(), items.split_last_chunk::<4>());
    (items.split_first_chunk_mut().map(|([a], rest)| rest.fill(*a)), array);
    (items.split_last_chunk_mut().map(|(rest, [a, _])| rest.fill(*a)), array);
    (items.as_chunks::<2>(), items.as_rchunks::<4>());
    if case.n == 0 { items.as_chunks::<0>().1 } else { items.as_rchunks::<1>().0 };
    ({ let (pairs, rest) = items.as_chunks_mut::<2>(); pairs.reverse(); rest.fill(0) }, array);
    ({ let (rest, pairs) = items.as_rchunks_mut::<2>(); pairs.reverse(); rest.fill(0) }, array);
    // SAFETY: both lengths divide 6.
    unsafe { (array.as_chunks_unchecked_mut::<3>().reverse(), array.as_chunks_unchecked::<2>()) };
    (rows[..case.value / 2].as_flattened(), [[0u8; 0]; 2].as_flattened());
    (rows.as_flattened_mut()[..case.value].reverse(), rows);
    (<[usize; 2]>::try_from(&*items).ok(), <&[usize; 3]>::try_from(&*items).ok());
    (<&mut [usize; 2]>::try_from(items).map(|pair| pair.reverse()).ok(), array);
    { let pair: [usize; 2] = items.try_into().unwrap(); pair };
    { let three: &[usize; 3] = array[case.value..].try_into().expect("three"); three[2] };
    u32::from_le_bytes(b"a byte string"[case.n as usize..][..case.value].try_into().unwrap());
}

probe! {
    Moving[] for usize, |case| {
        let mut array = [3, 1, 4, 1, 5, 9];
        let (items, i, n) = (&mut array[..case.value], case.rhs, case.n as usize);
    }
    (items.rotate_left(i), array);
    (items.rotate_right(i), array);
    (items.copy_within(n..i, 1), array);
    (items.copy_within(i..=n, 0), array);
    (items.copy_within(..=i, n), array);
    (items.copy_within(i.., n), array);
    ((items.copy_within(..i, n), items.copy_within(.., 0)), array);
    ({ let mut done = n..=n; done.next(); items.copy_within(done, i) }, array);
    ({ let (front, back) = items.split_at_mut(n); front.swap_with_slice(back) }, array);
}

/// Keys below `n`, or falling ones if that is 0, each with its position.
#[warpsmith::device]
#[inline(never)]
fn keyed(case: Case<usize>) -> [(u32, u32); 150] {
    std::array::from_fn(|i| {
        let mixed = (i + case.rhs * 200).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
        ((mixed as u32).checked_rem(case.n).unwrap_or(200 - i as u32), i as u32)
    })
}

// Out of line, these save NVRTC seconds.
#[warpsmith::device]
#[inline(never)]
fn digest(items: &[(u32, u32)]) -> usize {
    let mut digest = 0;
    for &(key, position) in items {
        note(&mut digest, (key as usize) << 32 | position as usize);
    }
    digest
}

#[warpsmith::device]
#[inline(never)]
fn sort(items: &mut [(u32, u32)]) {
    items.sort();
}

probe! {
    Sorting[] for usize, |case| {
        let mut array = keyed(case);
        let (items, wanted) = (&mut array[..case.value], case.rhs as u32);
        let mut calls = 0;
    }
    ({ items.reverse(); items.sort() }, digest(&array));
    (items.sort_by(|a, b| a.0.cmp(&b.0).reverse()), digest(&array));
    (items.sort_by_key(|item| item.0), digest(&array));
    (items.sort_unstable(), digest(&array));
    (items.sort_unstable_by(|a, b| b.cmp(a)), digest(&array));
    (items.sort_unstable_by_key(|item| item.0), digest(&array.map(|item| (item.0, 0))));
    ({ let short = case.value.min(20); items[..short].sort_unstable_by_key(|item| item.0) }, digest(&array));
    { let (low, nth, high) = items.select_nth_unstable(case.rhs); sort(low); sort(high); ((digest(low), *nth), digest(high)) };
    *items.select_nth_unstable_by(case.value / 2, |a, b| b.cmp(a)).1;
    items.select_nth_unstable_by_key(case.value / 3, |item| item.0).1.0;
    [items.is_sorted(), [1.0, wanted as f32 / case.n as f32, 9.0].is_sorted()];
    (items.is_sorted_by(|a, b| note(&mut calls, a.0 as usize) >= b.0 as usize), calls);
    (items.is_sorted_by_key(|item| note(&mut calls, item.0 as usize)), calls);
    { sort(items); [items.binary_search(&(wanted, 3)), items.binary_search(&keyed(case)[0])] };
    (items.binary_search_by(|item| note(&mut calls, item.0 as usize).cmp(&case.rhs)), calls);
    { sort(items); items.binary_search_by_key(&wanted, |item| item.0) };
}

probe! {
    Ranges[] for usize, |case| {
        let (low, high, x) = (case.value, case.rhs, case.n as usize);
        let mut stepped = low..=high;
        stepped.next();
    }
    [(low..high).contains(&x), (low..=high).contains(&x), stepped.contains(&x)];
    [(low..).contains(&x), (..high).contains(&x), (..=high).contains(&x)];
    [(low..high).is_empty(), (low..=high).is_empty(), stepped.is_empty()];
    [(0.0..1.0).contains(&(low as f32 / x as f32)), (0.0..=f32::NAN).is_empty()];
    ('a'..='c').contains(&char::from(b'_' + low as u8));
    (stepped.start(), stepped.end());
}

pub type Slices = (Reading, Writing);

#[test]
fn slices_arrays_and_ranges() {
    compare::<usize, ((Slices, Ranges), (Chunks, Moving))>(edges::sizes());
}

#[test]
fn sorts_and_searches() {
    let (value, rhs) = ((0..=70).chain([127, 128, 129, 150]).collect(), (0..4).collect());
    compare::<usize, Sorting>(Operands { value, rhs, addend: vec![0], n: vec![0, 1, 2, 5, 1000] });
}

/// Rust leaves the order open, but promises that no element is lost.
#[test]
fn an_inconsistent_comparator_leaves_a_permutation() -> warpsmith::Result<()> {
    use warpsmith::prelude::*;

    #[kernel]
    fn scramble(rows: &mut [[u8; 99]]) {
        let mut state = thread::global_id() as u32;
        let toss = |_: &u8, _: &u8| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 30).cmp(&2)
        };
        let row = &mut rows[thread::global_id()];
        if thread::global_id() < 16 { row.sort_by(toss) } else { row.sort_unstable_by(toss) }
    }
    let (dev, row) = (Device::auto()?, std::array::from_fn(|i| i as u8));
    let mut rows = dev.upload(&[row; 32])?;
    scramble(&mut rows).launch(&dev, Grid::new(1, 32))?;
    for mut scrambled in rows.to_vec()? {
        assert_ne!(scrambled, row);
        scrambled.sort();
        assert_eq!(scrambled, row);
    }
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn with_nvrtc_a_short_array_is_sorted_in_registers() -> warpsmith::Result<()> {
    use warpsmith::prelude::*;

    #[kernel]
    fn median(windows: &[[f32; 20]], out: &mut [f32]) {
        let mut window = windows[thread::global_id()];
        window.sort_by(f32::total_cmp);
        out[thread::global_id()] = window[10];
    }
    let dev = Device::cpu()?;
    assert_eq!(median(&dev.zeros(1)?, &mut dev.zeros(1)?).inspect("sm_90")?.local_bytes, 0);
    Ok(())
}
