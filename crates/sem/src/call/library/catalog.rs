//! The library functions that LLVM knows by name.

use super::contract::{Conduct, Contract, Kind};
use super::{Block, Copying, Model, Number, Output, Search};

/// What is known of the function `name`.
pub(super) fn lookup(name: &str) -> Option<Contract> {
    if name.ends_with("_chk") {
        return fortified(name);
    }
    let families = [blocks, strings, searches, numbers, output, streams, system];
    families.into_iter().find_map(|family| family(name))
}

fn blocks(name: &str) -> Option<Contract> {
    use Kind::*;
    let (result, params, block): (_, &[_], _) = match name {
        "memcpy" => (Ptr, &[Target, In, Size], Block::Copy),
        "mempcpy" => (Ptr, &[Target, In, Size], Block::CopyToEnd),
        "memccpy" => (Ptr, &[Target, In, Int, Size], Block::CopyUntil),
        "memmove" => (Ptr, &[Target, In, Size], Block::Move),
        "bcopy" => (Void, &[In, Out, Size], Block::MoveFrom),
        "memset" => (Ptr, &[Target, Int, Size], Block::Set),
        "bzero" => (Void, &[Out, Size], Block::Zero),
        _ => return None,
    };
    Some(Contract::new(Conduct::Arguments, result, params).meaning(Model::Block(block)))
}

fn strings(name: &str) -> Option<Contract> {
    use Kind::*;
    let (result, params, copying): (_, &[_], _) = match name {
        "strcpy" => (Ptr, &[Target, In], Copying::Copy),
        "strncpy" => (Ptr, &[Target, In, Size], Copying::Copy),
        "stpcpy" => (Ptr, &[Target, In], Copying::CopyToEnd),
        "stpncpy" => (Ptr, &[Target, In, Size], Copying::CopyToEnd),
        "strcat" => (Ptr, &[Extended, In], Copying::Append),
        "strncat" => (Ptr, &[Extended, In, Size], Copying::Append),
        "strlcpy" => (Size, &[Out, In, Size], Copying::Truncate),
        "strlcat" => (Size, &[Used, In, Size], Copying::AppendTruncated),
        "strdup" | "__strdup" => (Fresh, &[In], Copying::Duplicate),
        "strndup" | "__strndup" => (Fresh, &[In, Size], Copying::Duplicate),
        _ => return None,
    };
    let conduct = if result == Fresh { Conduct::Allocates } else { Conduct::Arguments };
    Some(Contract::new(conduct, result, params).meaning(Model::Copying(copying)))
}

fn searches(name: &str) -> Option<Contract> {
    use Kind::*;
    let (result, params, search): (_, &[_], _) = match name {
        "strlen" => (Size, &[In], Search::Length),
        "strnlen" => (Size, &[In, Size], Search::Length),
        "wcslen" => (Size, &[In], Search::WideLength),
        "strchr" => (Ptr, &[Searched, Int], Search::First),
        "memchr" => (Ptr, &[Searched, Int, Size], Search::First),
        "strrchr" => (Ptr, &[Searched, Int], Search::Last),
        "memrchr" => (Ptr, &[Searched, Int, Size], Search::Last),
        "strspn" => (Size, &[In, In], Search::SpanOf),
        "strcspn" => (Size, &[In, In], Search::SpanWithout),
        "strpbrk" => (Ptr, &[Searched, In], Search::AnyOf),
        "strstr" => (Ptr, &[Searched, In], Search::Substring),
        "strcmp" => (Int, &[In, In], Search::OrderStrings),
        "strncmp" => (Int, &[In, In, Size], Search::OrderStrings),
        "memcmp" => (Int, &[In, In, Size], Search::OrderBlocks),
        "bcmp" => (Int, &[In, In, Size], Search::EquateBlocks),
        _ => return None,
    };
    Some(Contract::new(Conduct::Arguments, result, params).meaning(Model::Search(search)))
}

fn numbers(name: &str) -> Option<Contract> {
    use Kind::*;
    let pure = |result, params, number| {
        Contract::new(Conduct::Arguments, result, params).meaning(Model::Number(number))
    };
    let parses =
        |signed| Contract::new(Conduct::Returns, Long, &[Parsed, Used, Int]).meaning(Model::Parse { signed });
    Some(match name {
        "abs" => pure(Int, &[Int], Number::Abs),
        "labs" | "llabs" => pure(Long, &[Long], Number::Abs),
        "ffs" => pure(Int, &[Int], Number::FirstSet),
        "ffsl" | "ffsll" => pure(Int, &[Long], Number::FirstSet),
        "fls" => pure(Int, &[Int], Number::LastSet),
        "flsl" | "flsll" => pure(Int, &[Long], Number::LastSet),
        "isdigit" => pure(Int, &[Int], Number::IsDigit),
        "isascii" => pure(Int, &[Int], Number::IsAscii),
        "toascii" => pure(Int, &[Int], Number::ToAscii),
        "htonl" | "ntohl" => pure(Bits(32), &[Bits(32)], Number::NetworkOrder),
        "htons" | "ntohs" => pure(Bits(16), &[Bits(16)], Number::NetworkOrder),
        "atoi" => Contract::new(Conduct::Reads, Int, &[In]).meaning(Model::Parse { signed: true }),
        "atol" | "atoll" => Contract::new(Conduct::Reads, Long, &[In]).meaning(Model::Parse { signed: true }),
        "strtol" | "strtoll" => parses(true),
        "strtoul" | "strtoull" => parses(false),
        "atof" => Contract::new(Conduct::Reads, Float, &[In]).meaning(Model::Missing),
        "strtod" | "strtof" | "strtold" => {
            Contract::new(Conduct::Returns, Float, &[Parsed, Used]).meaning(Model::Missing)
        }
        _ => return None,
    })
}

/// The function that `name` is a checking form of, or a smaller version of for formats that need less.
pub(super) fn plain_name(name: &str) -> &str {
    match name {
        "iprintf" | "__small_printf" => "printf",
        "fiprintf" | "__small_fprintf" => "fprintf",
        "siprintf" | "__small_sprintf" => "sprintf",
        _ => name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk")).unwrap_or(name),
    }
}

fn output(name: &str) -> Option<Contract> {
    use Kind::*;
    let name = plain_name(name);
    let name = name.strip_suffix("_unlocked").unwrap_or(name);
    let (result, params, model): (_, &[_], _) = match name {
        "printf" => (Int, &[Text, More], Model::Output(Output::Formatted)),
        "fprintf" => (Int, &[Used, Text, More], Model::Output(Output::Formatted)),
        "puts" => (Int, &[Text], Model::Output(Output::Text)),
        "fputs" => (Int, &[Text, Used], Model::Output(Output::Text)),
        "putchar" => (Int, &[Int], Model::Output(Output::Character)),
        "fputc" | "putc" | "_IO_putc" => (Int, &[Int, Used], Model::Output(Output::Character)),
        "fwrite" => (Size, &[In, Size, Size, Used], Model::Output(Output::Block)),
        "sprintf" => (Int, &[Buffer, Text, More], Model::Format),
        "snprintf" => (Int, &[Out, Size, Text, More], Model::Format),
        "vsprintf" => (Int, &[Buffer, Text, Ptr], Model::Missing),
        "vsnprintf" => (Int, &[Out, Size, Text, Ptr], Model::Missing),
        _ => return None,
    };
    Some(Contract::new(Conduct::Stream, result, params).meaning(model))
}

/// The forms that also take the size of the destination, and abort rather than overrun it.
fn fortified(name: &str) -> Option<Contract> {
    use Kind::*;
    let plain = plain_name(name);
    let params: &[_] = match plain {
        "memcpy" | "mempcpy" | "memmove" | "strncpy" | "stpncpy" => &[Target, In, Size, Size],
        "memccpy" => &[Target, In, Int, Size, Size],
        "memset" => &[Target, Int, Size, Size],
        "strcpy" | "stpcpy" => &[Target, In, Size],
        "strcat" => &[Extended, In, Size],
        "strncat" => &[Extended, In, Size, Size],
        "strlcpy" => &[Out, In, Size, Size],
        "strlcat" => &[Used, In, Size, Size],
        "strlen" => &[In, Size],
        "sprintf" => &[Buffer, Int, Size, Text, More],
        "snprintf" => &[Out, Size, Int, Size, Text, More],
        "vsprintf" => &[Buffer, Int, Size, Text, Ptr],
        "vsnprintf" => &[Out, Size, Int, Size, Text, Ptr],
        _ => return None,
    };
    Some(Contract { params, fortified: true, ..lookup(plain)? })
}

fn streams(name: &str) -> Option<Contract> {
    use Kind::*;
    let (result, params): (_, &[_]) = match name.strip_suffix("_unlocked").unwrap_or(name) {
        "getchar" => (Int, &[]),
        "fgetc" | "getc" | "_IO_getc" | "feof" | "ferror" | "fileno" | "fflush" | "fclose" | "pclose"
        | "ftrylockfile" => (Int, &[Used]),
        "clearerr" | "rewind" | "flockfile" | "funlockfile" => (Void, &[Used]),
        "ungetc" => (Int, &[Int, Used]),
        "gets" => (Ptr, &[Ptr]),
        "fgets" => (Ptr, &[Filled, Int, Used]),
        "fread" => (Size, &[Out, Size, Size, Used]),
        "fopen" | "fopen64" | "popen" => (Fresh, &[In, In]),
        "fdopen" => (Fresh, &[Int, In]),
        "tmpfile" | "tmpfile64" => (Fresh, &[]),
        "fseek" | "fseeko" | "fseeko64" => (Int, &[Used, Long, Int]),
        "ftell" | "ftello" | "ftello64" => (Long, &[Used]),
        "fgetpos" => (Int, &[Used, Used]),
        "fsetpos" => (Int, &[Used, Ptr]),
        "setbuf" => (Void, &[Used, Ptr]),
        "setvbuf" => (Int, &[Used, Ptr, Int, Size]),
        "perror" => (Void, &[In]),
        "scanf" | "__isoc99_scanf" => (Int, &[In, More]),
        "fscanf" => (Int, &[Used, In, More]),
        "sscanf" | "__isoc99_sscanf" => (Int, &[In, In, More]),
        "vprintf" | "vscanf" => (Int, &[In, Ptr]),
        "vfprintf" | "vfscanf" => (Int, &[Used, In, Ptr]),
        "vsscanf" => (Int, &[In, In, Ptr]),
        "remove" | "unlink" | "rmdir" | "unsetenv" => (Int, &[In]),
        "rename" | "utime" | "utimes" => (Int, &[In, In]),
        "access" | "mkdir" | "chmod" => (Int, &[In, Integer]),
        "chown" | "lchown" => (Int, &[In, Integer, Integer]),
        "stat" | "stat64" | "lstat" | "lstat64" | "statvfs" | "statvfs64" => (Int, &[In, Used]),
        "fstat" | "fstat64" | "fstatvfs" | "fstatvfs64" | "getitimer" => (Int, &[Int, Used]),
        "setitimer" => (Int, &[Int, In, Used]),
        "readlink" => (Long, &[In, Used, Size]),
        "realpath" => (Ptr, &[In, Ptr]),
        "opendir" => (Fresh, &[In]),
        "closedir" | "uname" => (Int, &[Used]),
        "times" => (Long, &[Used]),
        "gettimeofday" => (Int, &[Used, Used]),
        "getpwnam" => (Ptr, &[In]),
        "getlogin_r" => (Int, &[Used, Size]),
        "ctermid" => (Ptr, &[Extended]),
        _ => return None,
    };
    Some(Contract::new(Conduct::Stream, result, params))
}

fn system(name: &str) -> Option<Contract> {
    use Kind::*;
    let contract = Contract::new;
    Some(match name {
        "open" | "open64" => contract(Conduct::Cancellable, Int, &[In, Int, More]),
        "read" => contract(Conduct::Cancellable, Long, &[Int, Used, Size]),
        "write" => contract(Conduct::Cancellable, Long, &[Int, In, Size]),
        "pread" => contract(Conduct::Cancellable, Long, &[Int, Used, Size, Long]),
        "pwrite" => contract(Conduct::Cancellable, Long, &[Int, In, Size, Long]),
        "system" => contract(Conduct::Cancellable, Int, &[In]),
        "qsort" => contract(Conduct::Cancellable, Void, &[Ptr, Size, Size, Used]),
        "getenv" => contract(Conduct::Environment, Ptr, &[In]),
        "mktime" => contract(Conduct::Calendar, Long, &[Used]),
        "strcasecmp" | "strcoll" => contract(Conduct::Reads, Int, &[In, In]).meaning(Model::Missing),
        "strncasecmp" => contract(Conduct::Reads, Int, &[In, In, Size]).meaning(Model::Missing),
        "strxfrm" => contract(Conduct::Returns, Size, &[Used, In, Size]).meaning(Model::Missing),
        "strtok" => contract(Conduct::Returns, Ptr, &[Ptr, In]).meaning(Model::Missing),
        "strtok_r" | "__strtok_r" => contract(Conduct::Returns, Ptr, &[Ptr, In, Ptr]).meaning(Model::Missing),
        _ => return None,
    })
}

/// Whether LLVM may know more of a function that [`lookup`] lacks than its attributes say.
pub(super) fn is_uncatalogued(name: &str) -> bool {
    const PREFIXES: &[&str] = &[
        "_Zn",
        "_Zd",
        "??2@",
        "??3@",
        "??_U@",
        "??_V@",
        "__size_returning_new",
        "__sincos",
        "memset_pattern",
    ];
    const NAMES: &str = "malloc calloc realloc reallocf reallocarray aligned_alloc memalign posix_memalign valloc \
        pvalloc free atexit __cxa_atexit";
    const MATH: &str = "acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh erf exp exp10 exp2 \
        expm1 fabs fdim floor fma fmax fmaximum_num fmin fminimum_num fmod frexp hypot ilogb ldexp log log10 \
        log1p log2 logb modf nan nearbyint nextafter nexttoward pow remainder remquo rint round roundeven \
        scalbln scalbn sin sincos sinh sqrt tan tanh tgamma trunc __sinpi __cospi __exp10";
    let among = |names: &str, name: &str| names.split_whitespace().any(|known| known == name);
    let stem = name.strip_prefix("__").and_then(|name| name.strip_suffix("_finite")).unwrap_or(name);
    PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || among(NAMES, name)
        || among(MATH, stem)
        || stem.strip_suffix(['f', 'l']).is_some_and(|stem| among(MATH, stem))
}
