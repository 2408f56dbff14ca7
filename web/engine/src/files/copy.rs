//! Copies a file and its dependencies between file systems without overwriting any file.

use super::file_index::FileIndex;
use super::virtual_fs::{COPY_DIRECTORY_PREFIX, VirtualFs, split_copy_directory, split_extension};

/// What to do if the destination already holds a file with the same path and text.
#[derive(Clone, Copy, PartialEq)]
pub enum IfIdentical {
    Reuse,
    /// Make a deep copy that shares no file with the existing ones.
    Duplicate,
}

/// Copies `root` and its transitive dependencies from `source` to `destination`. Returns the new path of `root`.
///
/// A conflicting `root` is renamed. Dependencies must keep their relative paths, so if any of them conflicts, all the
/// files go into a new copy directory.
pub fn copy_with_dependencies(
    source: &VirtualFs,
    root: &str,
    destination: &mut VirtualFs,
    if_identical: IfIdentical,
) -> String {
    let mut dependencies = FileIndex::new(source).extract_closure([root]);
    let root_text = dependencies.remove(root).unwrap_or_default();
    // Copy directories are never nested.
    let (source_directory, root) = split_copy_directory(root);
    let dependencies: VirtualFs =
        dependencies.iter().map(|(path, text)| (path.strip_prefix(source_directory).unwrap_or(path), text)).collect();

    let is_available = |path: &str, text: &str| {
        destination.get(path).is_none_or(|existing| if_identical == IfIdentical::Reuse && existing == text)
    };
    let directories =
        [String::new()].into_iter().chain((2_u32..).map(|number| format!("{COPY_DIRECTORY_PREFIX}{number}/")));
    let directory = directories
        .into_iter()
        .find(|directory| dependencies.iter().all(|(path, text)| is_available(&format!("{directory}{path}"), text)))
        .unwrap_or_default();
    let (stem, extension) = split_extension(root);
    let names = [root.to_owned()].into_iter().chain((2_u32..).map(|number| format!("{stem}-{number}{extension}")));
    let new_root = names
        .filter(|name| !dependencies.contains(name))
        .map(|name| format!("{directory}{name}"))
        .find(|path| is_available(path, &root_text))
        .unwrap_or_default();

    for (path, text) in dependencies.iter() {
        destination.insert(format!("{directory}{path}"), text);
    }
    destination.insert(&new_root, root_text);
    new_root
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn duplicate_shares_no_dependency_and_reuse_adds_nothing() {
        let source = VirtualFs::from_iter([("a.toml", "system = 's/x.rhai'"), ("s/x.rhai", "// x")]);
        let mut files = source.clone();
        assert_eq!(copy_with_dependencies(&source, "a.toml", &mut files, IfIdentical::Reuse), "a.toml");
        assert_eq!(files, source);
        let copy = copy_with_dependencies(&source, "a.toml", &mut files, IfIdentical::Duplicate);
        let second_copy = copy_with_dependencies(&files.clone(), &copy, &mut files, IfIdentical::Duplicate);
        let index = FileIndex::new(&files);
        assert_eq!(index.find_script(&copy), Some("copy-2/s/x.rhai"));
        assert_eq!(index.find_script(&second_copy), Some("copy-3/s/x.rhai"));
    }
}
