//! The parameters of the cmdlets that act on files, the location or other commands.

use crate::shell::programs::spec::{FileOperands, ProgramSpec, Traits, define};

/// The specification of a cmdlet.
pub(super) struct CmdletSpec {
    pub program: ProgramSpec,
    /// The space-separated parameters that arguments without a name bind to, in order.
    pub positional_parameters: &'static str,
}

const COMMON_PARAMETERS: &str = "whatif|wi@dry-run confirm|cf verbose|vb debug|db erroraction|ea= \
    warningaction|wa= informationaction|infa= progressaction|proga= errorvariable|ev= \
    warningvariable|wv= outvariable|ov= path= literalpath|lp|pspath= passthru force credential= \
    encoding= stream=";

const fn define_cmdlet(
    name: &'static str,
    positional_parameters: &'static str,
    parameters: &'static str,
    files: FileOperands,
) -> CmdletSpec {
    let traits = &[
        Traits::POWERSHELL,
        Traits::SINGLE_DASH,
        Traits::IGNORE_CASE,
        Traits::ABBREVIATIONS,
    ];
    let program = define(name, parameters)
        .with_shared_options(COMMON_PARAMETERS)
        .with_traits(traits)
        .with_files(files);
    CmdletSpec {
        program,
        positional_parameters,
    }
}

/// `Remove-Item` with a name filter, which deletes only the entries that the filter selects.
pub(super) static FILTERED_REMOVAL: ProgramSpec =
    REMOVE_ITEM.program.with_files(FileOperands::Find);

/// Stands in for a cmdlet without a specification.
pub(super) static UNKNOWN_CMDLET: CmdletSpec = define_cmdlet("", "", "", FileOperands::None);

const REMOVE_ITEM: CmdletSpec = define_cmdlet(
    "remove-item",
    "path",
    "recurse|r filter= include= exclude=",
    FileOperands::Delete,
);

#[rustfmt::skip]
pub(super) static CMDLETS: [CmdletSpec; 20] = [
    REMOVE_ITEM,
    define_cmdlet("get-content", "path", "raw wait totalcount|first|head= tail|last= readcount= delimiter= \
        asbytestream filter= include= exclude=", FileOperands::Read),
    define_cmdlet("import-csv import-clixml", "path delimiter", "delimiter= header=", FileOperands::Read),
    define_cmdlet("select-string", "pattern path", "pattern=@pattern simplematch casesensitive quiet@no-content \
        list notmatch allmatches raw context= include= exclude= inputobject=", FileOperands::Read),
    define_cmdlet("set-content", "path value", "value= nonewline asbytestream", FileOperands::Tee),
    define_cmdlet("add-content", "path value", "value= nonewline asbytestream", FileOperands::Tee),
    define_cmdlet("new-item", "path", "name= itemtype|type= value|target=", FileOperands::Tee),
    define_cmdlet("out-file tee-object export-csv", "filepath", "filepath= append@append noclobber nonewline \
        width= inputobject= variable= delimiter= notypeinformation", FileOperands::Tee),
    define_cmdlet("clear-content", "path", "filter= include= exclude=", FileOperands::Edit),
    define_cmdlet("copy-item", "path destination", "destination= recurse|r container filter= include= exclude=", FileOperands::Copy),
    define_cmdlet("move-item", "path destination", "destination= filter= include= exclude=", FileOperands::Move),
    define_cmdlet("rename-item", "path newname", "newname=", FileOperands::Move),
    define_cmdlet("compress-archive", "path destinationpath", "destinationpath=@output compressionlevel= update", FileOperands::Read),
    define_cmdlet("get-childitem", "path filter", "filter= include= exclude= recurse|r|s depth= name file|af \
        directory|ad hidden|h attributes=", FileOperands::Find),
    define_cmdlet("get-item", "path", "filter= include= exclude=", FileOperands::None),
    define_cmdlet("set-location push-location pop-location", "path", "stackname=", FileOperands::None),
    define_cmdlet("write-output", "inputobject", "inputobject= noenumerate", FileOperands::None),
    define_cmdlet("invoke-expression", "command", "command=", FileOperands::None),
    define_cmdlet("start-process", "filepath argumentlist", "filepath= argumentlist|args= workingdirectory=@directory \
        verb= windowstyle= wait nonewwindow redirectstandardoutput|rso=@output", FileOperands::None),
    define_cmdlet("invoke-webrequest invoke-restmethod", "uri", "uri= outfile=@output infile=@input method= \
        headers= body= contenttype= usebasicparsing", FileOperands::None),
];
