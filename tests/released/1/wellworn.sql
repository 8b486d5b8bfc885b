BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'wellworn','runs_and_writes','2026-12-26 06:35:16.152188+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'wellworn','versions_and_their_log','2026-12-26 06:35:16.158791+00:00');
INSERT INTO "_sqlite_migrations" VALUES(3,'wellworn','what_tidy_did','2026-12-26 06:35:16.163392+00:00');
INSERT INTO "_sqlite_migrations" VALUES(4,'wellworn','what_runs_saw','2026-12-26 06:35:16.167486+00:00');
CREATE TABLE "cases" (
   "version" INTEGER,
   "params" TEXT,
   PRIMARY KEY ("version", "params")
);
INSERT INTO "cases" VALUES(1,'{"message": "See you at noon", "recipient": "ana@example.com", "subject": "Lunch"}');
CREATE TABLE "changes" (
   "id" INTEGER PRIMARY KEY,
   "version" INTEGER,
   "at" TEXT,
   "was" TEXT,
   "now" TEXT,
   "by" TEXT,
   "reason" TEXT,
   "evidence" TEXT
);
INSERT INTO "changes" VALUES(1,1,'2026-12-26T06:35:16+00:00',NULL,'candidate','person','given to the gate','["send-mail.yaml"]');
INSERT INTO "changes" VALUES(2,1,'2026-12-26T06:35:27+00:00','candidate','validated','gate','passed the gate','["run d84af76de092 with its values: succeeded, proof: fresh page", "with `click button \"Send\"` faked, the proof failed: The write was sent and the site answered 303, but there are 0 of row with \"ana@example.com\" and \"Lunch\", and 0 before."]');
CREATE TABLE "deeds" (
   "batch" TEXT,
   "at" TEXT,
   "deed" TEXT
);
CREATE TABLE "evidence" (
   "run" TEXT PRIMARY KEY,
   "version" INTEGER,
   "at" TEXT,
   "outcome" TEXT,
   "is_gate" INTEGER
);
INSERT INTO "evidence" VALUES('d84af76de092',1,'2026-12-26T06:35:21+00:00','proved',1);
INSERT INTO "evidence" VALUES('0075f161380d',1,'2026-12-26T06:35:44+00:00','proved',0);
CREATE TABLE "proposals" (
   "key" TEXT PRIMARY KEY,
   "verdict" TEXT,
   "at" TEXT
);
CREATE TABLE "runs" (
   "id" TEXT PRIMARY KEY,
   "key" TEXT,
   "request" TEXT,
   "workflow" TEXT,
   "path" TEXT,
   "digest" TEXT,
   "site" TEXT,
   "params" TEXT,
   "started" TEXT,
   "status" TEXT,
   "result" TEXT
);
INSERT INTO "runs" VALUES('d84af76de092',NULL,'691029df5fe80746ad740065ab53b0c5','send-mail','send-mail.yaml','6fe53cfb41a87b040deec3dc8c65e957','http://127.0.0.1:8025','{"recipient": "ana@example.com", "subject": "Lunch", "message": "See you at noon"}','2026-12-26T06:35:17+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"retryable":false,"proof":"fresh page","outputs":{},"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"send-mail","run":"d84af76de092","line":null,"column":null,"page":null,"seconds":3.254,"steps":[{"line":22,"step":"open /compose","started":0.005497633999993923,"seconds":0.1870829470000217,"outcome":"done"},{"line":15,"step":"fill textbox \"Username\" with demo","started":0.30087191000006897,"seconds":0.16355979399997977,"outcome":"done"},{"line":17,"step":"fill textbox \"Password\" with …","started":0.46506504900003165,"seconds":0.12748708399999487,"outcome":"done"},{"line":19,"step":"click button \"Log in\"","started":0.5931987879999951,"seconds":0.30394936200002576,"outcome":"done"},{"line":23,"step":"fill textbox \"To\" with ana@example.com","started":1.0344478660000505,"seconds":0.2723948539999128,"outcome":"done"},{"line":25,"step":"fill textbox \"Subject\" with Lunch","started":1.3074444579999636,"seconds":0.3534901500000842,"outcome":"done"},{"line":27,"step":"fill textbox \"Message\" with See you at noon","started":1.6617596490000324,"seconds":0.11901587299996663,"outcome":"done"},{"line":29,"step":"click button \"Send\"","started":1.7813184720000663,"seconds":0.9621674149999535,"outcome":"done"}]}');
INSERT INTO "runs" VALUES('0075f161380d','proved','481ed3cee96fcddb97fa5a263067aa5b','send-mail','/srv/mail/home/workflows/send-mail/v1.yaml','6fe53cfb41a87b040deec3dc8c65e957','http://127.0.0.1:8025','{"recipient": "bo@example.com", "subject": "Q3", "message": "Hello"}','2026-12-26T06:35:34+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"retryable":false,"proof":"fresh page","outputs":{},"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"send-mail","run":"0075f161380d","line":null,"column":null,"page":null,"seconds":9.69,"steps":[{"line":22,"step":"open /compose","started":0.0001573050000160947,"seconds":0.2823442359999717,"outcome":"done"},{"line":23,"step":"fill textbox \"To\" with bo@example.com","started":0.9039000750000241,"seconds":0.6592715599999792,"outcome":"done"},{"line":25,"step":"fill textbox \"Subject\" with Q3","started":1.5722334270000147,"seconds":0.38117560900002445,"outcome":"done"},{"line":27,"step":"fill textbox \"Message\" with Hello","started":1.9565134289999833,"seconds":0.42482927100002144,"outcome":"done"},{"line":29,"step":"click button \"Send\"","started":2.3874832829999377,"seconds":1.318649705000098,"outcome":"done"}]}');
INSERT INTO "runs" VALUES('ba98c5da9375','in-doubt','aa84f84420653bcde228d3b52fae7ffb','other','other.yaml','9853fe537c6ea6009f6976a8dd0725e2','http://127.0.0.1:8025','{"recipient": "bo@example.com", "subject": "Q3", "message": "Hello"}','2026-12-26T06:35:47+00:00','uncertain','{"status":"uncertain","reason":"The write was sent and the site answered 303, but there are 1 of row with \"bo@example.com\" and \"Q3\", and 1 before.","cause":"unproved","retryable":false,"proof":null,"outputs":{},"writes":[{"number":1,"what":"send","request":"POST /compose","state":"sent","response":303,"proof":null,"proof_failed":true}],"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"other","run":"ba98c5da9375","line":29,"column":5,"page":"http://127.0.0.1:8025/sent","seconds":6.891,"steps":[{"line":22,"step":"open /compose","started":0.0001600489999873389,"seconds":0.17840811200005646,"outcome":"done"},{"line":23,"step":"fill textbox \"To\" with bo@example.com","started":0.4977251770000066,"seconds":0.5409507790000134,"outcome":"done"},{"line":25,"step":"fill textbox \"Subject\" with Q3","started":1.041045371999985,"seconds":0.4915951479999876,"outcome":"done"},{"line":27,"step":"fill textbox \"Message\" with Hello","started":1.5334167690000413,"seconds":0.13035184899990782,"outcome":"done"},{"line":29,"step":"click button \"Send\"","started":1.6643059599999788,"seconds":1.999038746999986,"outcome":"stopped"}]}');
CREATE TABLE "sightings" (
   "site" TEXT,
   "kind" TEXT,
   "subject" TEXT,
   "fact" TEXT,
   "workflow" TEXT,
   "run" TEXT,
   "at" TEXT
);
INSERT INTO "sightings" VALUES('http://127.0.0.1:8025','start','send-mail','/compose','send-mail','d84af76de092','2026-12-26T06:35:21+00:00');
CREATE TABLE "versions" (
   "id" INTEGER PRIMARY KEY,
   "number" INTEGER,
   "writes" INTEGER,
   "replaces" INTEGER,
   "probation" INTEGER,
   "name" TEXT,
   "digest" TEXT,
   "state" TEXT,
   "site" TEXT,
   "proved_on" TEXT,
   "task" TEXT,
   "slots" TEXT,
   "source" TEXT,
   "added" TEXT
);
INSERT INTO "versions" VALUES(1,1,1,NULL,0,'send-mail','6fe53cfb41a87b040deec3dc8c65e957','validated','http://127.0.0.1:8025','http://127.0.0.1:8025','Send ${recipient} a mail with the subject ${subject} that says ${message}','{"recipient": {"shape": "email", "is_list": false, "choices": [], "example": "ana@example.com"}, "subject": {"shape": "text", "is_list": false, "choices": [], "example": "Lunch"}, "message": {"shape": "speech", "is_list": false, "choices": [], "example": "See you at noon"}}','person','2026-12-26T06:35:16+00:00');
CREATE TABLE "wordings" (
   "version" INTEGER,
   "wording" TEXT,
   "sieve" TEXT,
   "run" TEXT,
   PRIMARY KEY ("version", "wording")
);
INSERT INTO "wordings" VALUES(1,'Send ${recipient} a mail with the subject ${subject} that says ${message}','send%a mail with the subject%that says%',NULL);
CREATE TABLE "workflows" (
   "digest" TEXT PRIMARY KEY,
   "text" TEXT
);
INSERT INTO "workflows" VALUES('6fe53cfb41a87b040deec3dc8c65e957','wellworn: 1
name: send-mail
task: Send ${recipient} a mail with the subject ${subject} that says ${message}
site: http://127.0.0.1:8025
parameters:
  recipient: {type: string, example: ana@example.com}
  subject: {type: string, example: Lunch}
  message: {type: string, example: See you at noon}
secrets: [password]

login:
  at: /
  when: textbox "Password"
  steps:
    - fill: textbox "Username"
      with: demo
    - fill: textbox "Password"
      with: ${password}
    - click: button "Log in"

steps:
  - open: /compose
  - fill: textbox "To"
    with: ${recipient}
  - fill: textbox "Subject"
    with: ${subject}
  - fill: textbox "Message"
    with: ${message}
  - click: button "Send"
    irreversible: send
    recheck: [textbox "To", textbox "Subject", textbox "Message"]
    sends:
      request: POST /compose
      fields: {to: ''${recipient}'', subject: ''${subject}'', body: ''${message}''}

final:
  - load: /sent
    one_more: row with "${recipient}" and "${subject}"

background:
  - POST /drafts

fingerprints:
  textbox "Username": {name: username, id: username, near: [Password]}
  textbox "Password": {name: password, id: password, near: [Username]}
  button "Log in": {id: login, type: submit}
  textbox "To": {name: to, id: to, near: [Subject, Message]}
  textbox "Subject": {name: subject, id: subject, near: [To, Message]}
  textbox "Message": {name: body, id: body, near: [To, Subject]}
  button "Send": {id: send, type: submit, near: [Sent, Contacts, Log out, Cancel]}
');
INSERT INTO "workflows" VALUES('9853fe537c6ea6009f6976a8dd0725e2','wellworn: 1
name: other
task: Send ${recipient} a mail with the subject ${subject} that says ${message}
site: http://127.0.0.1:8025
parameters:
  recipient: {type: string, example: ana@example.com}
  subject: {type: string, example: Lunch}
  message: {type: string, example: See you at noon}
secrets: [password]

login:
  at: /
  when: textbox "Password"
  steps:
    - fill: textbox "Username"
      with: demo
    - fill: textbox "Password"
      with: ${password}
    - click: button "Log in"

steps:
  - open: /compose
  - fill: textbox "To"
    with: ${recipient}
  - fill: textbox "Subject"
    with: ${subject}
  - fill: textbox "Message"
    with: ${message}
  - click: button "Send"
    irreversible: send
    recheck: [textbox "To", textbox "Subject", textbox "Message"]
    sends:
      request: POST /compose
      fields: {to: ''${recipient}'', subject: ''${subject}'', body: ''${message}''}

final:
  - load: /sent
    one_more: row with "${recipient}" and "${subject}"

background:
  - POST /drafts

fingerprints:
  textbox "Username": {name: username, id: username, near: [Password]}
  textbox "Password": {name: password, id: password, near: [Username]}
  button "Log in": {id: login, type: submit}
  textbox "To": {name: to, id: to, near: [Subject, Message]}
  textbox "Subject": {name: subject, id: subject, near: [To, Message]}
  textbox "Message": {name: body, id: body, near: [To, Subject]}
  button "Send": {id: send, type: submit, near: [Sent, Contacts, Log out, Cancel]}
');
CREATE TABLE "writes" (
   "run" TEXT,
   "number" INTEGER,
   "claim" TEXT,
   "state" TEXT,
   "entry" TEXT,
   PRIMARY KEY ("run", "number")
);
INSERT INTO "writes" VALUES('d84af76de092',1,'22bea15846632303ffa600e79e316be6','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"step":0,"claim":"22bea15846632303ffa600e79e316be6","baseline":[0],"page":"http://127.0.0.1:8025/compose","created":null,"values":{"recipient":"ana@example.com","subject":"Lunch"},"is_last_round":true,"ends_task":true,"at_most_once":true,"caveat":""}');
INSERT INTO "writes" VALUES('0075f161380d',1,'b4ec5a8ea077b5851f2a1c02fd3298d4','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"step":0,"claim":"b4ec5a8ea077b5851f2a1c02fd3298d4","baseline":[0],"page":"http://127.0.0.1:8025/compose","created":null,"values":{"recipient":"bo@example.com","subject":"Q3"},"is_last_round":true,"ends_task":true,"at_most_once":true,"caveat":""}');
INSERT INTO "writes" VALUES('ba98c5da9375',1,'b4ec5a8ea077b5851f2a1c02fd3298d4','sent','{"number":1,"what":"send","request":"POST /compose","state":"sent","response":303,"proof":null,"proof_failed":true,"step":0,"claim":"b4ec5a8ea077b5851f2a1c02fd3298d4","baseline":[1],"page":"http://127.0.0.1:8025/compose","created":null,"values":{"recipient":"bo@example.com","subject":"Q3"},"is_last_round":true,"ends_task":true,"at_most_once":true,"caveat":""}');
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX "idx_runs_key"
    ON "runs" ("key");
CREATE INDEX "idx_writes_claim"
    ON "writes" ("claim");
CREATE UNIQUE INDEX "idx_versions_name_number"
    ON "versions" ("name", "number");
CREATE UNIQUE INDEX "idx_versions_digest"
    ON "versions" ("digest");
CREATE UNIQUE INDEX one_in_use ON versions (name) WHERE state = 'validated';
CREATE INDEX "idx_changes_version"
    ON "changes" ("version");
CREATE INDEX "idx_evidence_version"
    ON "evidence" ("version");
CREATE TRIGGER no_UPDATE BEFORE UPDATE ON changes BEGIN SELECT RAISE(ABORT, 'the log only grows'); END;
CREATE TRIGGER no_DELETE BEFORE DELETE ON changes BEGIN SELECT RAISE(ABORT, 'the log only grows'); END;
CREATE INDEX "idx_runs_workflow"
    ON "runs" ("workflow");
CREATE INDEX "idx_runs_digest"
    ON "runs" ("digest");
CREATE INDEX "idx_sightings_site_kind_subject"
    ON "sightings" ("site", "kind", "subject");
COMMIT;
