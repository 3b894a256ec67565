//! Lisp's usual indentation rules, which give a line's starting column from the list that contains the line.

/// What indentation needs to know about one item of a list.
#[derive(Clone)]
pub struct Item {
    pub column: usize,
    pub starts_line: bool,
    /// The item's text in lower case, if it is a symbol or a number. Otherwise this is empty.
    pub word: String,
}

/// The kind of a list, which decides how its items are indented.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// A call or a special form, if the list starts with a word.
    Code,
    /// A vector, a quoted list, or a list of bindings: all its items line up.
    Data,
    Parameters,
    /// One function definition in a `flet`.
    LocalFunction,
    /// The list of function definitions in a `flet`.
    LocalFunctions,
}

pub struct List {
    /// The column of its `(`.
    pub column: usize,
    pub shape: Shape,
    /// The number of arguments before the form's body, if it has a body.
    pub before_body: Option<usize>,
    pub items: Vec<Item>,
    /// The index of the last item that is a marker such as `&uniform`.
    marker: Option<usize>,
    /// The index of the last word that starts a line, and the index of the last word of all.
    last_words: [usize; 2],
}

/// The number of arguments before the body of the built-in form `head`.
pub fn before_body(head: &str) -> Option<usize> {
    Some(match head {
        "progn" | "locally" => 0,
        "let"
        | "let*"
        | "when"
        | "unless"
        | "dotimes"
        | "dolist"
        | "block"
        | "case"
        | "ecase"
        | "typecase"
        | "etypecase"
        | "flet"
        | "labels"
        | "macrolet"
        | "symbol-macrolet"
        | "lambda"
        | "eval-when"
        | "prog1"
        | "multiple-value-prog1"
        | "return-from" => 1,
        "do"
        | "do*"
        | "multiple-value-bind"
        | "destructuring-bind"
        | "with-slots"
        | "with-accessors"
        | "prog2"
        | "define-function"
        | "define-macro"
        | "defun" => 2,
        "define-shader" => 3,
        "defconstant" | "defparameter" | "defpackage" => 1,
        _ if head.starts_with("define-") => 1,
        _ => return None,
    })
}

impl List {
    pub fn new(column: usize, shape: Shape) -> Self {
        let before_body = (shape == Shape::LocalFunction).then_some(1);
        Self { column, shape, before_body, items: Vec::new(), marker: None, last_words: [0; 2] }
    }

    pub fn push(&mut self, item: Item) {
        let position = self.items.len();
        if item.word.starts_with('&') {
            self.marker = Some(position);
        }
        if !item.word.is_empty() {
            self.last_words = [
                if item.starts_line || position == 1 { position } else { self.last_words[0] },
                position,
            ];
        }
        self.items.push(item);
    }

    pub fn head(&self) -> &str {
        self.items.first().map_or("", |head| &head.word)
    }

    /// The shape that this list's next item has, if that item is a list.
    pub fn shape_of_next(&self) -> Shape {
        match (self.shape, self.head(), self.items.len()) {
            (Shape::LocalFunctions, ..) => Shape::LocalFunction,
            (Shape::LocalFunction, _, 1) => Shape::Parameters,
            (Shape::Code, "flet" | "labels" | "macrolet", 1) => Shape::LocalFunctions,
            (Shape::Code, "lambda" | "destructuring-bind", 1)
            | (Shape::Code, "define-function" | "define-macro" | "defun", 2)
            | (Shape::Code, "define-shader", 3) => Shape::Parameters,
            (Shape::Code, "multiple-value-bind" | "with-slots", 1) => Shape::Data,
            _ => Shape::Code,
        }
    }

    /// The column for a line that starts with `word`. `word` is empty unless the line starts with a symbol or a number.
    pub fn indent(&self, word: &str) -> usize {
        let Some(head) = self.items.first() else { return self.column + 1 };
        let on_same_line = |position: usize| {
            self.items.get(position).filter(|item| !item.starts_line).map(|item| item.column)
        };
        match (self.shape, self.before_body) {
            (Shape::Parameters, _) if !word.starts_with('&') => {
                self.marker.and_then(|marker| on_same_line(marker + 1)).unwrap_or(head.column)
            }
            (Shape::Data | Shape::Parameters | Shape::LocalFunctions, _) => head.column,
            _ if head.word.is_empty() => head.column,
            (_, Some(count)) if self.items.len() <= count => self.column + 4,
            // If a body starts on the form's first line, its later lines align with its first form. This does not apply
            // to a definition's options.
            (_, Some(count)) if !head.word.starts_with("def") => {
                on_same_line(count + 1).unwrap_or(self.column + 2)
            }
            (_, Some(_)) => self.column + 2,
            (_, None) if head.word == "loop" => self.in_loop(word),
            (_, None) => on_same_line(1).unwrap_or(head.column),
        }
    }

    fn in_loop(&self, word: &str) -> usize {
        let Some(first) = self.items.get(1) else { return self.column + 2 };
        let [clause, last_word] = self.last_words.map(|position| &self.items[position]);
        let is_conditional = matches!(clause.word.as_str(), "when" | "unless" | "if" | "else");
        let is_action =
            ["do", "collect", "append", "sum", "count", "maximize", "minimize", "return", "and"]
                .contains(&word);
        match self.items.get(self.last_words[1] + 1) {
            _ if first.word.is_empty() => first.column,
            // The forms of one clause line up.
            Some(form) if word.is_empty() => form.column,
            None if word.is_empty() => clause.column + 2,
            _ if is_action && is_conditional && clause.column == last_word.column => {
                clause.column + 2
            }
            _ => first.column,
        }
    }
}
