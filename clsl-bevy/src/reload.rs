//! Replaces a shader when its source is saved.

use std::sync::{Mutex, PoisonError};

use bevy::prelude::*;
use clsl::Program;
use clsl_runtime::{ReloadError, Reloader};

/// The embedded programs of all the plugins. A single reloader watches them all, so each error is reported only once.
#[derive(Resource, Default)]
struct Watched(Vec<&'static Program>);

/// The reloader. It is in a mutex because a resource must be `Sync`, and a reloader is not.
#[derive(Resource)]
struct Watching(Mutex<Reloader>);

pub fn watch(app: &mut App, program: &'static Program) {
    if !app.world().contains_resource::<Watched>() {
        app.add_systems(Startup, start)
            .add_systems(First, reload.run_if(resource_exists::<Watching>));
    }
    app.world_mut().get_resource_or_init::<Watched>().0.push(program);
}

fn start(mut commands: Commands, mut watched: ResMut<Watched>) {
    loop {
        match Reloader::all(&watched.0) {
            Ok(reloader) => return commands.insert_resource(Watching(Mutex::new(reloader))),
            // A release build does not know where its sources are, and a program that a `macro_rules!` generates has no
            // source file.
            Err(
                ReloadError::NoSources { program, .. } | ReloadError::MadeByMacro { program, .. },
            ) if watched.0.iter().any(|one| one.name() == program) => {
                watched.0.retain(|one| one.name() != program);
            }
            Err(ReloadError::NoPrograms) => return,
            Err(error) => return warn!("shaders will not be reloaded: {error}"),
        }
    }
}

fn reload(
    watched: Res<Watched>,
    mut watching: ResMut<Watching>,
    mut shaders: ResMut<Assets<Shader>>,
) -> Result {
    let reloader = watching.0.get_mut().unwrap_or_else(PoisonError::into_inner);
    while let Some(outcome) = reloader.poll() {
        match outcome.cloned() {
            Ok(code) => {
                for embedded in watched.0.iter().filter(|one| *reloader.current(one) == code) {
                    crate::shader::set(&mut shaders, embedded, &code)?;
                }
                info!("reloaded `{}`", code.name());
            }
            Err(error) => error!("\n{error}"),
        }
    }
    Ok(())
}
