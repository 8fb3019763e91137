PRAGMA application_id = 1128809816;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE claim_sets (
    document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    matcher TEXT NOT NULL,  -- the version that derived `triggers`, `verdict` and `reason`
    json TEXT NOT NULL  -- as `chemextract claims` prints it
);
INSERT INTO "claim_sets" VALUES(2,'2ab3bfb91806','{"format_version":1,"claims":[{"number":1,"depends_on":[],"pages":[],"core":"*C(=O)Nc1ccc(*)cc1 |$R1;;;;;;;;R2$|","other_cores":[],"compounds":[],"variables":{"R1":{"text":"C1-4 alkyl optionally substituted with 1 to 3 halogen atoms","page":null},"R2":{"text":"hydroxy, C1-3 alkoxy or halogen","page":null}},"joins":[],"provisos":[{"text":"provided that when R2 is halogen, R1 is not methyl","page":null}],"forms":["salts"],"defined_terms":{},"doubts":[],"unparsed":[],"text":"A compound of formula {*C(=O)Nc1ccc(*)cc1 |$R1;;;;;;;;R2$|} or a pharmaceutically acceptable salt thereof, wherein R1 is C1-4 alkyl optionally substituted with 1 to 3 halogen atoms; and R2 is hydroxy, C1-3 alkoxy or halogen; provided that when R2 is halogen, R1 is not methyl."},{"number":2,"depends_on":[1],"pages":[],"core":null,"other_cores":[],"compounds":[],"variables":{"R2":{"text":"hydroxy","page":null}},"joins":[],"provisos":[],"forms":[],"defined_terms":{},"doubts":[],"unparsed":[],"text":"The compound of claim 1, wherein R2 is hydroxy."}]}');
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
INSERT INTO "claims" VALUES(1,2,2,NULL,NULL,NULL,'not_covered','the molecule does not contain the formula''s core');
INSERT INTO "claims" VALUES(2,2,1,NULL,NULL,'*C(=O)Nc1ccc(*)cc1 |$R1;;;;;;;;R2$|','not_covered','the molecule does not contain the formula''s core');
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    sha256 TEXT NOT NULL UNIQUE,
    model TEXT NOT NULL,
    pages INTEGER NOT NULL,
    error TEXT,  -- why it, or some of it, could not be read
    claims_missing INTEGER NOT NULL  -- it looks like a patent, but no claims were found
);
INSERT INTO "documents" VALUES(1,'4ad383c54ecc614299b498cb4903a7f2b2247cb2743aea50e9177e0f5a618690','made up',1,NULL,0);
INSERT INTO "documents" VALUES(2,'1dfb115df2fcc641110ae877005c1d287f8312704f743287b48c11d4fe1451ef','made up',0,NULL,0);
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
INSERT INTO "molecules" VALUES(1,1,1,3,'[10.0, 50.0, 200.0, 90.0]','drawn','m1',NULL,'O=C(O)c1ccccc1O','O=C(O)c1ccccc1O',0.95,'[]');
INSERT INTO "molecules" VALUES(2,1,2,3,'[10.0, 100.0, 200.0, 140.0]','drawn','m2',NULL,'CC(=O)Oc1ccccc1C(=O)O','CC(=O)Oc1ccccc1C(=O)O',0.95,'[]');
INSERT INTO "molecules" VALUES(3,1,3,3,'[10.0, 150.0, 200.0, 190.0]','drawn','m3',NULL,NULL,'*c1ccccc1 |$R1;;;;;;$|',0.95,'[]');
CREATE TABLE neighbourhoods (
    structure INTEGER PRIMARY KEY REFERENCES structures ON DELETE CASCADE,
    bits BLOB NOT NULL  -- the Morgan fingerprint; only a definite molecule has one
);
INSERT INTO "neighbourhoods" VALUES(1,X'00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000020000000000000000001000000000000000000000000000000000000000000000004000000000000000000000000000000000000800000000000000000000000000000000000000000000000000000000000800000000000010000000000000000000000008000080000000000000000000000000000000000000000100000000000000080000000000000000080000000000000000000008400000000000000000000000000000000004000000000000000000080000000000002000000002000000000000000008000000000000000');
INSERT INTO "neighbourhoods" VALUES(2,X'00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000020000000000000000001000000000000000000000000000000000000000000000004000000008000000000000000000000000000800000000000000000000000002000000000000000000000000000020008800002000000010000000000000000000000008000000000000000000000000000000000000000000000100000000400000080000010000000000000000000000000000000000000010000000000000000000000000002004000008000000000000000000000000002000000002000000000000004008000000000000000');
CREATE TABLE patterns (
    structure INTEGER PRIMARY KEY REFERENCES structures ON DELETE CASCADE,
    skeleton TEXT NOT NULL,  -- aromatic SMILES, with `*` for each variable
    bits BLOB NOT NULL  -- RDKit's pattern fingerprint
);
INSERT INTO "patterns" VALUES(1,'O=C(O)c1ccccc1O',X'00000000804060200000000000100400000000000020000000240002400000300200000800010000000082000001000020840005003104800000220C000500000188000040004000000008040046800000008000020080440000600400009000300420200002410000000000020C00800400010800A4062088100000008800400022001020020000100040001100000008300040220228010020100000000000008200010800020000001010003C0408400300000182100200000000000040080000002020000008800100000080000100000000000002000000000010000000000040000080000000000040004000000000040800020040000000000A000000');
INSERT INTO "patterns" VALUES(2,'CC(=O)Oc1ccccc1C(=O)O',X'000000008044702000000000801004000000200000A000000024000240000030020000080001000000008200000100002084000500310C800000220C0005000021882000400040000001080400468000000080010200804C0200600400009000300420200002410000000000020C00800400010800A4072088100000008800400022001030020000100040001110001008300048220228410020100000000100008200010800020000001012003C0408400300000182100208000000000240080000002020000048800100000080400100000000000002000000000010000000000040000080000000000040004004000008040800020040000000000A000000');
INSERT INTO "patterns" VALUES(3,'*c1ccccc1',X'0000000000000000000000000000000000208000002000000000000240000000100000000041000000008000000000002004000400200400000022040004000001880000400000000000000000420000000080000200004000000000000000000000202000000000000000000200000005000008000000008810000000880040000600002000000010000000100000000830004022000000000010000000020004800000000000000000100000080008400300000002100200000000000000080000000020000000800000000000020000000000000002000000000010000000000000000000000000000000000000000000000000020040000000000A000000');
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
INSERT INTO "reactions" VALUES(1,1,3,'[10.0, 50.0, 200.0, 140.0]','r1','O=C(O)c1ccccc1O>>CC(=O)Oc1ccccc1C(=O)O',80.0,'{"page":3,"id":"r1","bbox":[10.0,50.0,200.0,140.0],"reactants":[{"bbox":[10.0,50.0,200.0,90.0],"smiles":"O=C(O)c1ccccc1O","cxsmiles":"O=C(O)c1ccccc1O","label":null,"text":null,"id":"m1","confidence":0.95}],"agents":[],"products":[{"bbox":[10.0,100.0,200.0,140.0],"smiles":"CC(=O)Oc1ccccc1C(=O)O","cxsmiles":"CC(=O)Oc1ccccc1C(=O)O","label":null,"text":null,"id":"m2","confidence":0.95}],"conditions":[],"details":{"reagents":[],"catalysts":[],"solvents":[],"temperature":null,"time":null,"ee_percent":null,"dr":null,"other":[]},"steps":[],"yield_percent":80.0,"reaction_smiles":"O=C(O)c1ccccc1O>>CC(=O)Oc1ccccc1C(=O)O","expanded_from":null,"entry":null,"arrow":"forward","confidence":0.0,"warnings":[]}');
CREATE TABLE roles (
    molecule INTEGER NOT NULL REFERENCES molecules ON DELETE CASCADE,
    reaction INTEGER NOT NULL REFERENCES reactions ON DELETE CASCADE,
    role TEXT NOT NULL,
    PRIMARY KEY (molecule, reaction, role)
) WITHOUT ROWID;
INSERT INTO "roles" VALUES(1,1,'reactant');
INSERT INTO "roles" VALUES(2,1,'product');
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "settings" VALUES('rdkit','2026.09.3');
CREATE TABLE sources (
    path TEXT PRIMARY KEY,
    sha256 TEXT NOT NULL,
    stamp TEXT NOT NULL  -- size and times; while they stand, the file is not hashed again
) WITHOUT ROWID;
INSERT INTO "sources" VALUES('/a/claims.txt','1dfb115df2fcc641110ae877005c1d287f8312704f743287b48c11d4fe1451ef','');
INSERT INTO "sources" VALUES('/a/paper.pdf','4ad383c54ecc614299b498cb4903a7f2b2247cb2743aea50e9177e0f5a618690','');
CREATE TABLE structures (
    id INTEGER PRIMARY KEY,
    cxsmiles TEXT NOT NULL UNIQUE,
    identity TEXT NOT NULL,  -- the InChIKey, or canonical CXSMILES if there is none
    family TEXT NOT NULL  -- the same without stereochemistry, isotopes, charges and counter-ions
);
INSERT INTO "structures" VALUES(1,'O=C(O)c1ccccc1O','YGSDEFSMJLZEOE-UHFFFAOYSA-N','YGSDEFSMJLZEOE');
INSERT INTO "structures" VALUES(2,'CC(=O)Oc1ccccc1C(=O)O','BSYNRYMUTXBXSQ-UHFFFAOYSA-N','BSYNRYMUTXBXSQ');
INSERT INTO "structures" VALUES(3,'*c1ccccc1 |$R1;;;;;;$|','*c1ccccc1 |$R1;;;;;;$|','*c1ccccc1 |$R1;;;;;;$|');
CREATE TABLE triggers (
    kind TEXT NOT NULL,  -- core or compound
    pattern TEXT NOT NULL,  -- SMARTS of each fixed part of a core; or the first block of an InChIKey
    claim INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE,
    PRIMARY KEY (kind, pattern, claim)
) WITHOUT ROWID;
INSERT INTO "triggers" VALUES('core','[#6](~[#8])~[#7]~[#6]1~[#6]~[#6]~[#6]~[#6]~[#6]~1',1);
INSERT INTO "triggers" VALUES('core','[#6](~[#8])~[#7]~[#6]1~[#6]~[#6]~[#6]~[#6]~[#6]~1',2);
CREATE INDEX sources_by_content ON sources (sha256);
CREATE INDEX documents_with_errors ON documents (sha256) WHERE error IS NOT NULL;
CREATE INDEX documents_missing_claims ON documents (sha256) WHERE claims_missing;
CREATE INDEX structures_by_family ON structures (family);
CREATE INDEX molecules_by_document ON molecules (document);
CREATE INDEX molecules_by_structure ON molecules (structure);
CREATE INDEX reactions_by_document ON reactions (document);
CREATE INDEX roles_by_reaction ON roles (reaction);
CREATE INDEX triggers_by_claim ON triggers (claim);
COMMIT;
