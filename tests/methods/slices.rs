//! The methods of slices, arrays and ranges.

use crate::compare::compare;
use crate::edges;
use crate::observe::note;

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
    compare::<usize, (Slices, Ranges)>(edges::sizes());
}
