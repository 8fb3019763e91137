-- Format 1 of a chemextract index. A change here needs a new FORMAT_VERSION, and a way up from this one.

-- `rdkit` names a release. `unfinished` is there whenever a file may have yet to be read.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- Every file that was met. One whose content is not in `documents` has yet to be read.
CREATE TABLE sources (
    path TEXT PRIMARY KEY,
    sha256 TEXT NOT NULL,
    stamp TEXT NOT NULL  -- size and times; while they stand, the file is not hashed again
) WITHOUT ROWID;
CREATE INDEX sources_by_content ON sources (sha256);

CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    sha256 TEXT NOT NULL UNIQUE,
    model TEXT NOT NULL,
    pages INTEGER NOT NULL,
    error TEXT,  -- why it, or some of it, could not be read
    claims_missing INTEGER NOT NULL  -- it looks like a patent, but no claims were found
);
CREATE INDEX documents_with_errors ON documents (sha256) WHERE error IS NOT NULL;
CREATE INDEX documents_missing_claims ON documents (sha256) WHERE claims_missing;

-- Each distinct structure, once. All but `cxsmiles` is derived, by the RDKit that `settings` names.
CREATE TABLE structures (
    id INTEGER PRIMARY KEY,
    cxsmiles TEXT NOT NULL UNIQUE,
    identity TEXT NOT NULL,  -- the InChIKey, or canonical CXSMILES if there is none
    family TEXT NOT NULL  -- the same without stereochemistry, isotopes, charges and counter-ions
);
CREATE INDEX structures_by_family ON structures (family);

CREATE TABLE patterns (
    structure INTEGER PRIMARY KEY REFERENCES structures ON DELETE CASCADE,
    skeleton TEXT NOT NULL,  -- aromatic SMILES, with `*` for each variable
    bits BLOB NOT NULL  -- RDKit's pattern fingerprint
);

CREATE TABLE neighbourhoods (
    structure INTEGER PRIMARY KEY REFERENCES structures ON DELETE CASCADE,
    bits BLOB NOT NULL  -- the Morgan fingerprint; only a definite molecule has one
);

-- Each place where a structure stands.
CREATE TABLE molecules (
    id INTEGER PRIMARY KEY,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    structure INTEGER NOT NULL REFERENCES structures,
    page INTEGER NOT NULL,
    bbox TEXT NOT NULL,  -- JSON, as are the other lists
    origin TEXT NOT NULL,  -- drawn, expanded or named
    name TEXT,  -- its id on the page, such as m1
    label TEXT,
    smiles TEXT,
    esmiles TEXT,
    confidence REAL,
    warnings TEXT NOT NULL
);
CREATE INDEX molecules_by_document ON molecules (document);
CREATE INDEX molecules_by_structure ON molecules (structure);

CREATE TABLE reactions (
    id INTEGER PRIMARY KEY,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    page INTEGER NOT NULL,
    bbox TEXT,
    name TEXT NOT NULL,
    reaction_smiles TEXT,
    yield_percent REAL,
    json TEXT NOT NULL  -- as `chemextract reactions` prints it, less `source`
);
CREATE INDEX reactions_by_document ON reactions (document);

CREATE TABLE roles (
    molecule INTEGER NOT NULL REFERENCES molecules ON DELETE CASCADE,
    reaction INTEGER NOT NULL REFERENCES reactions ON DELETE CASCADE,
    role TEXT NOT NULL,
    PRIMARY KEY (molecule, reaction, role)
) WITHOUT ROWID;
CREATE INDEX roles_by_reaction ON roles (reaction);

CREATE TABLE claim_sets (
    document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    matcher TEXT NOT NULL,  -- the version that derived `triggers`, `verdict` and `reason`
    json TEXT NOT NULL  -- as `chemextract claims` prints it
);

CREATE TABLE claims (
    id INTEGER PRIMARY KEY,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    number INTEGER NOT NULL,
    page INTEGER,
    bbox TEXT,
    core TEXT,
    verdict TEXT NOT NULL,  -- for a molecule that meets none of its triggers
    reason TEXT NOT NULL,
    UNIQUE (document, number)
);

CREATE TABLE triggers (
    kind TEXT NOT NULL,  -- core or compound
    pattern TEXT NOT NULL,  -- SMARTS of each fixed part of a core; or the first block of an InChIKey
    claim INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE,
    PRIMARY KEY (kind, pattern, claim)
) WITHOUT ROWID;
CREATE INDEX triggers_by_claim ON triggers (claim);
