//! What is left when a line has the shape of an error and no pattern fits.

use super::{CauseKind, Message, Role, Severity, Signature};

pub const EXCEPTION: Signature = Signature {
    name: "exception",
    patterns: &[],
    kind: CauseKind::Program,
    role: Role::Root,
    severity: Severity::Error,
    message: Message::Here,
    meaning: "The program raised an exception that nothing caught.",
    advice: "Go to the frame of the stack trace that is in your own code and nearest to the error.",
    example: "KeyError: 'lr'",
};

pub const R_ERROR: Signature = Signature {
    name: "r_error",
    patterns: &[],
    kind: CauseKind::Program,
    role: Role::Root,
    severity: Severity::Error,
    message: Message::Here,
    meaning: "A function stopped with an error.",
    advice: "Run the call named with the same input. In R, traceback() shows how it was reached.",
    example: "Error in solve.default(m) : system is computationally singular",
};

pub const COMPILER_ERROR: Signature = Signature {
    name: "compiler_error",
    patterns: &[],
    kind: CauseKind::Program,
    role: Role::Root,
    severity: Severity::Exception,
    message: Message::Here,
    meaning: "The code did not compile.",
    advice: "Mend the first error, since later ones often follow from it. Check which compiler the job loads.",
    example: "solve.c:41:6: error: 'n' undeclared (first use in this function)",
};

pub const SHELL_ERROR: Signature = Signature {
    name: "shell_error",
    patterns: &[],
    kind: CauseKind::Script,
    role: Role::Root,
    severity: Severity::Error,
    message: Message::Here,
    meaning: "A line of the script failed.",
    advice: "Check the line named, and that its variables are set. With set -e the job stops at the first failure.",
    example: "/var/spool/slurmd/job48/slurm_script: line 9: [: too many arguments",
};

pub const ERROR_MESSAGE: Signature = Signature {
    name: "error_message",
    patterns: &[],
    kind: CauseKind::Program,
    role: Role::Root,
    severity: Severity::Error,
    message: Message::Here,
    meaning: "The program reported an error.",
    advice: "Mend what the message names, or look it up in the program's manual.",
    example: "ERROR: Unknown pair style lj/cutt (src/force.cpp:279)",
};

pub const CLOSING_REMARK: Signature = Signature {
    name: "closing_remark",
    patterns: &[],
    kind: CauseKind::Program,
    role: Role::Wrapper,
    severity: Severity::Exception,
    message: Message::Here,
    meaning: "The program says that it failed, but not why.",
    advice: "Look higher up for its first error, and in the program's own log files.",
    example: "ERROR: The pipeline has failed.",
};

pub const COMPLAINT: Signature = Signature {
    name: "complaint",
    patterns: &[],
    kind: CauseKind::Program,
    role: Role::Root,
    severity: Severity::Weak,
    message: Message::Here,
    meaning: "This is the last thing that the program complained of.",
    advice: "Check what it names, and look in the program's own output files for more.",
    example: "Could not read the mesh",
};

pub const SIGNATURES: &[Signature] =
    &[EXCEPTION, R_ERROR, COMPILER_ERROR, SHELL_ERROR, ERROR_MESSAGE, CLOSING_REMARK, COMPLAINT];
