//! Vectors that are used again, so that a short-lived list allocates nothing.

pub struct Pool<T>(Vec<Vec<T>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Pool<T> {
    /// Takes an empty vector from the pool. A vector that is not given back is simply freed.
    #[inline]
    pub fn take(&mut self) -> Vec<T> {
        self.0.pop().unwrap_or_else(|| Vec::with_capacity(8))
    }

    #[inline]
    pub fn give(&mut self, mut vector: Vec<T>) {
        vector.clear();
        self.0.push(vector);
    }
}
