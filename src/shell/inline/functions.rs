//! The table of well-known functions of each language.

use super::lexer::contains_word;
use super::operation::InlineAccess::{self, Append, Delete, Read, Write};
use super::operation::InlineLanguage;

/// The module of a method that is called on a string or a path. The receiver is its first argument.
pub(super) const TEXT_RECEIVER: &str = "<text>";
/// The module of a method that is called on a file that is open for writing.
pub(super) const FILE_RECEIVER: &str = "<file>";

/// What a function does with its arguments.
#[derive(Clone, Copy, Debug)]
pub(super) enum Behavior {
    /// `(path, text)`: accesses the file, or each file of a list.
    Access(InlineAccess),
    /// `(path…)`: deletes each file.
    DeleteEach,
    /// `(path, mode)`: opens a file.
    Open,
    /// `(handle, mode, path)` or `(handle, mode_and_path)`: opens a file or a pipe.
    OpenHandle,
    /// `(file, text)`: writes to an open file.
    WriteHandle,
    /// `(source, target)`: copies a file.
    Copy,
    /// `(source, target)`: renames a file.
    Move,
    /// `(command)`: runs a command line or an argument vector.
    Run,
    /// `(command)` or `(program, argument…)`: runs a command line or a program.
    RunWords,
    /// `(program, arguments)`: runs a program.
    Spawn,
    /// `(path)`: changes the working directory.
    ChangeDirectory,
    /// `(path…)`: returns the joined path.
    JoinPath,
    /// `(value)`: returns a value that represents the same path or command.
    Identity,
    /// `(template)`: returns the text with its placeholders replaced.
    Format,
    /// Returns a fixed path.
    Constant(&'static str),
    /// `(name)`: returns an environment variable.
    GetVariable,
    /// `(name)`: returns a module.
    Import,
}

/// The space-separated modules and names of functions that have one behavior. In the modules, `-`
/// is the global scope and `*` is any module.
type FunctionGroup = (&'static str, &'static str, Behavior);

#[rustfmt::skip]
const PYTHON_FUNCTIONS: &[FunctionGroup] = &[
    ("- io codecs gzip bz2 lzma tarfile <text>", "open", Behavior::Open),
    ("<text>", "read_text read_bytes", Behavior::Access(Read)),
    ("*", "dotenv_values read_csv read_json", Behavior::Access(Read)),
    ("<text>", "write_text write_bytes", Behavior::Access(Write)),
    ("os", "truncate", Behavior::Access(Write)),
    ("<file>", "write", Behavior::WriteHandle),
    ("os <text>", "unlink rmdir", Behavior::Access(Delete)),
    ("os", "remove removedirs", Behavior::Access(Delete)),
    ("*", "rmtree", Behavior::Access(Delete)),
    ("shutil", "copy copy2 copyfile copytree", Behavior::Copy),
    ("os", "rename renames replace", Behavior::Move),
    ("shutil", "move", Behavior::Move),
    ("<text>", "rename", Behavior::Move),
    ("- os", "system popen", Behavior::Run),
    ("subprocess", "run call check_call check_output Popen getoutput getstatusoutput", Behavior::Run),
    ("pexpect", "run spawn", Behavior::Run),
    ("asyncio", "create_subprocess_shell create_subprocess_exec", Behavior::RunWords),
    ("os", "chdir", Behavior::ChangeDirectory),
    ("*", "Path PurePath PosixPath joinpath", Behavior::JoinPath),
    ("path", "join", Behavior::JoinPath),
    ("*", "expanduser abspath realpath normpath", Behavior::Identity),
    ("- shlex <text>", "str split strip resolve absolute as_posix encode", Behavior::Identity),
    ("<text>", "format", Behavior::Format),
    ("Path", "home", Behavior::Constant("~")),
    ("Path os", "cwd getcwd", Behavior::Constant(".")),
    ("os environ", "getenv get", Behavior::GetVariable),
    ("- importlib", "__import__ import_module", Behavior::Import),
];

#[rustfmt::skip]
const JAVASCRIPT_FUNCTIONS: &[FunctionGroup] = &[
    ("*", "readFileSync readFile createReadStream readTextFile readTextFileSync", Behavior::Access(Read)),
    ("*", "writeFileSync writeFile createWriteStream writeTextFile writeTextFileSync truncateSync", Behavior::Access(Write)),
    ("*", "appendFileSync appendFile", Behavior::Access(Append)),
    ("*", "rmSync rmdirSync unlinkSync removeSync", Behavior::Access(Delete)),
    ("fs promises Deno", "rm rmdir unlink remove", Behavior::Access(Delete)),
    ("Bun", "file", Behavior::Access(Read)),
    ("Bun", "write", Behavior::Access(Write)),
    ("fs promises", "open openSync", Behavior::Open),
    ("*", "copyFileSync copyFile cpSync", Behavior::Copy),
    ("fs promises", "cp", Behavior::Copy),
    ("*", "renameSync", Behavior::Move),
    ("fs promises Deno", "rename", Behavior::Move),
    ("*", "execSync $", Behavior::Run),
    ("child_process", "exec", Behavior::Run),
    ("*", "spawnSync execFileSync execFile", Behavior::Spawn),
    ("child_process Bun Deno", "spawn Command", Behavior::Spawn),
    ("process Deno", "chdir", Behavior::ChangeDirectory),
    ("path", "join resolve normalize", Behavior::JoinPath),
    ("*", "homedir", Behavior::Constant("~")),
    ("process Deno", "cwd", Behavior::Constant(".")),
    ("-", "require import", Behavior::Import),
];

#[rustfmt::skip]
const RUBY_FUNCTIONS: &[FunctionGroup] = &[
    ("- File <text>", "open", Behavior::Open),
    ("File", "new", Behavior::Open),
    ("File IO <text>", "read readlines binread foreach", Behavior::Access(Read)),
    ("YAML JSON", "load_file safe_load_file", Behavior::Access(Read)),
    ("File IO <text>", "write binwrite", Behavior::Access(Write)),
    ("<file>", "write puts print", Behavior::WriteHandle),
    ("File Dir", "delete unlink rmdir", Behavior::DeleteEach),
    ("FileUtils", "rm rm_f rm_r rm_rf rmdir rmtree remove remove_dir remove_entry", Behavior::Access(Delete)),
    ("<text>", "unlink rmtree", Behavior::Access(Delete)),
    ("FileUtils", "cp cp_r copy copy_file", Behavior::Copy),
    ("File FileUtils", "rename mv move", Behavior::Move),
    ("- Kernel Process", "system exec spawn", Behavior::RunWords),
    ("Open3", "capture2 capture2e capture3 popen2 popen3", Behavior::RunWords),
    ("IO", "popen", Behavior::Run),
    ("Dir", "chdir", Behavior::ChangeDirectory),
    ("File", "join", Behavior::JoinPath),
    ("- Pathname", "Pathname new", Behavior::JoinPath),
    ("File <text>", "expand_path to_s", Behavior::Identity),
    ("Dir", "home", Behavior::Constant("~")),
    ("Dir", "pwd", Behavior::Constant(".")),
    ("ENV", "fetch", Behavior::GetVariable),
];

#[rustfmt::skip]
const PERL_FUNCTIONS: &[FunctionGroup] = &[
    ("-", "open", Behavior::OpenHandle),
    ("*", "read_file read_text slurp", Behavior::Access(Read)),
    ("*", "write_file write_text spew", Behavior::Access(Write)),
    ("*", "unlink rmdir remove_tree", Behavior::DeleteEach),
    ("*", "rmtree", Behavior::Access(Delete)),
    ("- Copy", "copy", Behavior::Copy),
    ("- Copy", "rename move", Behavior::Move),
    ("-", "system exec readpipe", Behavior::RunWords),
    ("-", "chdir", Behavior::ChangeDirectory),
    ("*", "catfile catdir path", Behavior::JoinPath),
    ("-", "sprintf", Behavior::Format),
];

const AWK_FUNCTIONS: &[FunctionGroup] = &[
    ("-", "system", Behavior::Run),
    ("-", "sprintf", Behavior::Format),
];

/// Returns the behavior of the function `name` in `module`, which is `""` for the global scope.
pub(super) fn find_behavior(
    language: InlineLanguage,
    module: &str,
    name: &str,
) -> Option<Behavior> {
    let table = match language {
        InlineLanguage::Python => PYTHON_FUNCTIONS,
        InlineLanguage::JavaScript => JAVASCRIPT_FUNCTIONS,
        InlineLanguage::Ruby => RUBY_FUNCTIONS,
        InlineLanguage::Perl => PERL_FUNCTIONS,
        InlineLanguage::Awk => AWK_FUNCTIONS,
    };
    let module = if module.is_empty() { "-" } else { module };
    let group = table.iter().find(|(modules, names, _)| {
        (*modules == "*" || contains_word(modules, module)) && contains_word(names, name)
    });
    group.map(|(_, _, behavior)| *behavior)
}
