//! Replacements for `array::map` and for collecting into a `Vec`. Each call of the standard functions instantiates ten
//! or more functions, which a user's first build must compile. Each call of these instantiates one or two.

pub trait CollectVec: Iterator + Sized {
    fn collect_vec(self) -> Vec<Self::Item> {
        let mut items = Vec::with_capacity(self.size_hint().0);
        for item in self {
            items.push(item);
        }
        items
    }
}

impl<I: Iterator> CollectVec for I {}

pub trait Each<T> {
    type Mapped<U>;

    /// Applies `function` to each element, from the first on.
    fn each<U>(self, function: impl FnMut(T) -> U) -> Self::Mapped<U>;
}

macro_rules! each {
    ($length:literal: $($element:ident)*) => {
        impl<T> Each<T> for [T; $length] {
            type Mapped<U> = [U; $length];

            #[inline]
            fn each<U>(self, mut function: impl FnMut(T) -> U) -> [U; $length] {
                let [$($element),*] = self;
                [$(function($element)),*]
            }
        }
    };
}

each!(2: a b);
each!(3: a b c);
each!(4: a b c d);
