//! The requests that the page makes, and the state that is cached between them.

use clsl_edit::Analysis;
use clsl_runtime::Library;
use serde::Deserialize;
use serde_json::Value;

use crate::editing::Editing;
use crate::listings::Listing;
use crate::picture::{self, Frame, Scene};
use crate::{FILE, Result, editing, examples, syntax};

/// A request from the page. An offset in a source, such as `at`, counts UTF-16 units, as JavaScript does.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    Pieces { source: String },
    Indent { before: String },
    Format { source: String },
    Check { source: String },
    Hover { source: String, at: usize },
    Complete { source: String, at: usize },
    Signature { source: String, at: usize },
    List { source: String, listing: Listing },
    Evaluate { source: String, form: String },
    Describe { source: String, shader: Option<String> },
    Pipeline { source: String, shader: String },
    Buffers { source: String, shader: String, frame: Frame },
    Shade { source: String, shader: String, frame: Frame },
    Examples { path: String, text: String },
}

#[derive(Default)]
pub struct Answer {
    pub value: Value,
    pub bytes: Vec<u8>,
}

/// A cache that holds only the latest value, with its key.
struct Latest<K, V>(Option<(K, V)>);

impl<K, V> Default for Latest<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq, V> Latest<K, V> {
    fn get(&mut self, key: K, make: impl FnOnce(&K) -> V) -> &mut V {
        self.0.take_if(|(known, _)| *known != key);
        let (_, value) = self.0.get_or_insert_with(|| {
            let value = make(&key);
            (key, value)
        });
        value
    }
}

#[derive(Default)]
pub struct Session {
    analysis: Latest<String, Analysis>,
    library: Latest<String, Result<Library>>,
    /// The latest scene, keyed by the source and the name of the shader.
    scene: Latest<(String, String), Scene>,
}

/// A library that has only this source.
pub fn load(source: &str) -> Result<Library> {
    let mut library = Library::new();
    library.load(FILE, source)?;
    Ok(library)
}

impl Session {
    /// Answers a request. `attached` holds the raw bytes that came with it.
    pub fn answer(&mut self, request: Request, attached: &[u8]) -> Result<Answer> {
        let value = match request {
            Request::Pieces { source } => syntax::classify(&source),
            Request::Indent { before } => syntax::indentation(&before).into(),
            Request::Format { source } => editing::format(&source)?,
            Request::Check { source } => self.editing(&source).check(),
            Request::Hover { source, at } => self.editing(&source).hover(at).into(),
            Request::Complete { source, at } => self.editing(&source).complete(at).into(),
            Request::Signature { source, at } => self.editing(&source).signature(at).into(),
            Request::List { source, listing } => listing.text(self.library(source)?)?.into(),
            Request::Evaluate { source, form } => self.library(source)?.eval(&form)?.into(),
            Request::Describe { source, shader } => {
                picture::describe(self.library(source)?, shader.as_deref())
            }
            Request::Pipeline { source, shader } => {
                let (scene, library) = self.scene(source, shader)?;
                scene.pipeline(library)?
            }
            Request::Buffers { source, shader, frame } => {
                let (scene, library) = self.scene(source, shader)?;
                let bytes = scene.buffers(library, &frame)?;
                return Ok(Answer { bytes, ..Answer::default() });
            }
            Request::Shade { source, shader, frame } => {
                let (scene, library) = self.scene(source, shader)?;
                let bytes = scene.shade(library, &frame, attached)?;
                return Ok(Answer { bytes, ..Answer::default() });
            }
            Request::Examples { path, text } => serde_json::to_value(examples::find(&path, &text))?,
        };
        Ok(Answer { value, ..Answer::default() })
    }

    fn editing<'a>(&'a mut self, source: &'a str) -> Editing<'a> {
        let analyse = |source: &String| Analysis::new(&[(FILE, source)], None);
        Editing::new(self.analysis.get(source.to_owned(), analyse), source)
    }

    fn library(&mut self, source: String) -> Result<&mut Library> {
        loaded(&mut self.library, source)
    }

    fn scene(&mut self, source: String, shader: String) -> Result<(&mut Scene, &Library)> {
        let library = loaded(&mut self.library, source.clone())?;
        Ok((self.scene.get((source, shader), |(_, shader)| Scene::new(shader)), library))
    }
}

fn loaded(latest: &mut Latest<String, Result<Library>>, source: String) -> Result<&mut Library> {
    latest.get(source, |source| load(source)).as_mut().map_err(|error| error.to_string().into())
}
