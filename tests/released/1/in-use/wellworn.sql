BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'wellworn','runs_and_writes','2026-12-30 00:05:20.775905+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'wellworn','versions_and_their_log','2026-12-30 00:05:20.783514+00:00');
INSERT INTO "_sqlite_migrations" VALUES(3,'wellworn','what_tidy_did','2026-12-30 00:05:20.791032+00:00');
INSERT INTO "_sqlite_migrations" VALUES(4,'wellworn','what_runs_saw','2026-12-30 00:05:20.796383+00:00');
CREATE TABLE "cases" (
   "version" INTEGER,
   "params" TEXT,
   PRIMARY KEY ("version", "params")
);
INSERT INTO "cases" VALUES(2,'{}');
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
INSERT INTO "changes" VALUES(1,1,'2026-12-30T00:05:20+00:00',NULL,'candidate','person','given to the gate','["send-mail.yaml"]');
INSERT INTO "changes" VALUES(2,1,'2026-12-30T00:05:28+00:00','candidate','validated','gate','passed the gate','["with `click button \"Send\"` faked, the proof failed: The write was sent and the site answered 303, but there are 0 of row with \"bo@example.com\" and \"gate\", and 0 before.", "run e738c960061d with the live request: succeeded, proof: fresh page"]');
INSERT INTO "changes" VALUES(3,2,'2026-12-30T00:05:30+00:00',NULL,'candidate','person','given to the gate','["list-contacts.yaml"]');
INSERT INTO "changes" VALUES(4,2,'2026-12-30T00:05:34+00:00','candidate','validated','gate','passed the gate','["run 77820d9998a0 with its values: succeeded, proof: page"]');
INSERT INTO "changes" VALUES(5,1,'2026-12-30T00:05:47+00:00','validated','suspended','run','its proof failed','["run c087a261d535: The write was sent and the site answered 303, but there are 0 of row with \"bo@example.com\" and \"lost\", and 0 before."]');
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
INSERT INTO "evidence" VALUES('e738c960061d',1,'2026-12-30T00:05:28+00:00','proved',1);
INSERT INTO "evidence" VALUES('77820d9998a0',2,'2026-12-30T00:05:34+00:00','proved',1);
INSERT INTO "evidence" VALUES('c361164249bb',1,'2026-12-30T00:05:39+00:00','proved',0);
INSERT INTO "evidence" VALUES('828ab82ee35e',1,'2026-12-30T00:05:40+00:00','proved',0);
INSERT INTO "evidence" VALUES('c087a261d535',1,'2026-12-30T00:05:47+00:00','unproved',0);
INSERT INTO "evidence" VALUES('4dab9d056b61',1,'2026-12-30T00:05:53+00:00','unproved',0);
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
INSERT INTO "runs" VALUES('e738c960061d',NULL,'d8e5fb173169308ecf6bf245f14887c6','send-mail','send-mail.yaml','6352f2e19123ab389ca36529ec3f1845','http://127.0.0.1:28025','{"recipient": "bo@example.com", "subject": "gate", "message": "Hi"}','2026-12-30T00:05:25+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"retryable":false,"proof":"fresh page","outputs":{},"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"send-mail","run":"e738c960061d","line":null,"column":null,"page":null,"seconds":2.319,"steps":[{"line":22,"step":"open /compose","started":0.00011879700105055235,"seconds":0.08022639499904471,"outcome":"done"},{"line":15,"step":"fill textbox \"Username\" with demo","started":0.19143367400101852,"seconds":0.09204178300024068,"outcome":"done"},{"line":17,"step":"fill textbox \"Password\" with …","started":0.2844250890011608,"seconds":0.0739803069991467,"outcome":"done"},{"line":19,"step":"click button \"Log in\"","started":0.3601956180009438,"seconds":0.0850671730004251,"outcome":"done"},{"line":23,"step":"fill textbox \"To\" with bo@example.com","started":0.6596121070015215,"seconds":0.18827957399844308,"outcome":"done"},{"line":25,"step":"fill textbox \"Subject\" with gate","started":0.8487075940010982,"seconds":0.19346304099963163,"outcome":"done"},{"line":27,"step":"fill textbox \"Message\" with Hi","started":1.0430595369998628,"seconds":0.10516068300057668,"outcome":"done"},{"line":29,"step":"click button \"Send\"","started":1.1487593020010536,"seconds":0.9342484799999511,"outcome":"done"}]}');
INSERT INTO "runs" VALUES('77820d9998a0',NULL,'0345a7bb5f608dc38eece91bf71503a9','list-contacts','list-contacts.yaml','9cdd258a573bab394eefbc7293eef16f','http://127.0.0.1:28025','{}','2026-12-30T00:05:32+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"retryable":false,"proof":"page","outputs":{"contacts":[{"Name":"Ann Lee","Email":"ann.lee@example.com","Phone":"555-0100","Actions":"Edit Delete"},{"Name":"Ann Leeds","Email":"ann.leeds@example.com","Phone":"555-0101","Actions":"Edit Delete"},{"Name":"Ann Moreau","Email":"ann.moreau@example.com","Phone":"555-0102","Actions":"Edit Delete"},{"Name":"Ann Okafor","Email":"ann.okafor@example.com","Phone":"555-0103","Actions":"Edit Delete"},{"Name":"Ann Silva","Email":"ann.silva@example.com","Phone":"555-0104","Actions":"Edit Delete"},{"Name":"Anna Lee","Email":"anna.lee@example.com","Phone":"555-0105","Actions":"Edit Delete"},{"Name":"Anna Leeds","Email":"anna.leeds@example.com","Phone":"555-0106","Actions":"Edit Delete"},{"Name":"Anna Moreau","Email":"anna.moreau@example.com","Phone":"555-0107","Actions":"Edit Delete"},{"Name":"Anna Okafor","Email":"anna.okafor@example.com","Phone":"555-0108","Actions":"Edit Delete"},{"Name":"Anna Silva","Email":"anna.silva@example.com","Phone":"555-0109","Actions":"Edit Delete"},{"Name":"Bruno Lee","Email":"bruno.lee@example.com","Phone":"555-0110","Actions":"Edit Delete"},{"Name":"Bruno Leeds","Email":"bruno.leeds@example.com","Phone":"555-0111","Actions":"Edit Delete"},{"Name":"Bruno Moreau","Email":"bruno.moreau@example.com","Phone":"555-0112","Actions":"Edit Delete"},{"Name":"Bruno Okafor","Email":"bruno.okafor@example.com","Phone":"555-0113","Actions":"Edit Delete"},{"Name":"Bruno Silva","Email":"bruno.silva@example.com","Phone":"555-0114","Actions":"Edit Delete"},{"Name":"Chloe Lee","Email":"chloe.lee@example.com","Phone":"555-0115","Actions":"Edit Delete"},{"Name":"Chloe Leeds","Email":"chloe.leeds@example.com","Phone":"555-0116","Actions":"Edit Delete"},{"Name":"Chloe Moreau","Email":"chloe.moreau@example.com","Phone":"555-0117","Actions":"Edit Delete"},{"Name":"Chloe Okafor","Email":"chloe.okafor@example.com","Phone":"555-0118","Actions":"Edit Delete"},{"Name":"Chloe Silva","Email":"chloe.silva@example.com","Phone":"555-0119","Actions":"Edit Delete"},{"Name":"Dev Lee","Email":"dev.lee@example.com","Phone":"555-0120","Actions":"Edit Delete"},{"Name":"Dev Leeds","Email":"dev.leeds@example.com","Phone":"555-0121","Actions":"Edit Delete"},{"Name":"Dev Moreau","Email":"dev.moreau@example.com","Phone":"555-0122","Actions":"Edit Delete"},{"Name":"Dev Okafor","Email":"dev.okafor@example.com","Phone":"555-0123","Actions":"Edit Delete"},{"Name":"Dev Silva","Email":"dev.silva@example.com","Phone":"555-0124","Actions":"Edit Delete"},{"Name":"Elena Lee","Email":"elena.lee@example.com","Phone":"555-0125","Actions":"Edit Delete"},{"Name":"Elena Leeds","Email":"elena.leeds@example.com","Phone":"555-0126","Actions":"Edit Delete"},{"Name":"Elena Moreau","Email":"elena.moreau@example.com","Phone":"555-0127","Actions":"Edit Delete"},{"Name":"Elena Okafor","Email":"elena.okafor@example.com","Phone":"555-0128","Actions":"Edit Delete"},{"Name":"Elena Silva","Email":"elena.silva@example.com","Phone":"555-0129","Actions":"Edit Delete"},{"Name":"Farid Lee","Email":"farid.lee@example.com","Phone":"555-0130","Actions":"Edit Delete"},{"Name":"Farid Leeds","Email":"farid.leeds@example.com","Phone":"555-0131","Actions":"Edit Delete"},{"Name":"Farid Moreau","Email":"farid.moreau@example.com","Phone":"555-0132","Actions":"Edit Delete"},{"Name":"Farid Okafor","Email":"farid.okafor@example.com","Phone":"555-0133","Actions":"Edit Delete"},{"Name":"Farid Silva","Email":"farid.silva@example.com","Phone":"555-0134","Actions":"Edit Delete"},{"Name":"Grace Lee","Email":"grace.lee@example.com","Phone":"555-0135","Actions":"Edit Delete"},{"Name":"Grace Leeds","Email":"grace.leeds@example.com","Phone":"555-0136","Actions":"Edit Delete"},{"Name":"Grace Moreau","Email":"grace.moreau@example.com","Phone":"555-0137","Actions":"Edit Delete"},{"Name":"Grace Okafor","Email":"grace.okafor@example.com","Phone":"555-0138","Actions":"Edit Delete"},{"Name":"Grace Silva","Email":"grace.silva@example.com","Phone":"555-0139","Actions":"Edit Delete"},{"Name":"Hugo Lee","Email":"hugo.lee@example.com","Phone":"555-0140","Actions":"Edit Delete"},{"Name":"Hugo Leeds","Email":"hugo.leeds@example.com","Phone":"555-0141","Actions":"Edit Delete"},{"Name":"Hugo Moreau","Email":"hugo.moreau@example.com","Phone":"555-0142","Actions":"Edit Delete"},{"Name":"Hugo Okafor","Email":"hugo.okafor@example.com","Phone":"555-0143","Actions":"Edit Delete"},{"Name":"Hugo Silva","Email":"hugo.silva@example.com","Phone":"555-0144","Actions":"Edit Delete"},{"Name":"Imani Lee","Email":"imani.lee@example.com","Phone":"555-0145","Actions":"Edit Delete"},{"Name":"Imani Leeds","Email":"imani.leeds@example.com","Phone":"555-0146","Actions":"Edit Delete"},{"Name":"Imani Moreau","Email":"imani.moreau@example.com","Phone":"555-0147","Actions":"Edit Delete"},{"Name":"Imani Okafor","Email":"imani.okafor@example.com","Phone":"555-0148","Actions":"Edit Delete"},{"Name":"Imani Silva","Email":"imani.silva@example.com","Phone":"555-0149","Actions":"Edit Delete"},{"Name":"Jonas Lee","Email":"jonas.lee@example.com","Phone":"555-0150","Actions":"Edit Delete"},{"Name":"Jonas Leeds","Email":"jonas.leeds@example.com","Phone":"555-0151","Actions":"Edit Delete"},{"Name":"Jonas Moreau","Email":"jonas.moreau@example.com","Phone":"555-0152","Actions":"Edit Delete"},{"Name":"Jonas Okafor","Email":"jonas.okafor@example.com","Phone":"555-0153","Actions":"Edit Delete"},{"Name":"Jonas Silva","Email":"jonas.silva@example.com","Phone":"555-0154","Actions":"Edit Delete"},{"Name":"Keiko Lee","Email":"keiko.lee@example.com","Phone":"555-0155","Actions":"Edit Delete"},{"Name":"Keiko Leeds","Email":"keiko.leeds@example.com","Phone":"555-0156","Actions":"Edit Delete"},{"Name":"Keiko Moreau","Email":"keiko.moreau@example.com","Phone":"555-0157","Actions":"Edit Delete"},{"Name":"Keiko Okafor","Email":"keiko.okafor@example.com","Phone":"555-0158","Actions":"Edit Delete"},{"Name":"Keiko Silva","Email":"keiko.silva@example.com","Phone":"555-0159","Actions":"Edit Delete"}]},"writes":[],"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"list-contacts","run":"77820d9998a0","line":null,"column":null,"page":null,"seconds":1.937,"steps":[{"line":19,"step":"open /contacts","started":0.00016157000027305912,"seconds":0.12672132599982433,"outcome":"done"},{"line":12,"step":"fill textbox \"Username\" with demo","started":0.2712528329993802,"seconds":0.09517570200114278,"outcome":"done"},{"line":14,"step":"fill textbox \"Password\" with …","started":0.3747644089999085,"seconds":0.0837699439998687,"outcome":"done"},{"line":16,"step":"click button \"Log in\"","started":0.4627407169991784,"seconds":0.06850507700073649,"outcome":"done"},{"line":20,"step":"read row in table \"Contacts\"","started":0.7524934670000221,"seconds":0.782834706000358,"outcome":"done"}]}');
INSERT INTO "runs" VALUES('c361164249bb','rows.results.csv-9c2cb67d#cc647afe9eefda8a31f53dbb3d6137a5-1','cc647afe9eefda8a31f53dbb3d6137a5','send-mail','send-mail.yaml','6352f2e19123ab389ca36529ec3f1845','http://127.0.0.1:28025','{"recipient": "bo@example.com", "subject": "a", "message": "Hi"}','2026-12-30T00:05:36+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"retryable":false,"proof":"fresh page","outputs":{},"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"send-mail","run":"c361164249bb","line":null,"column":null,"page":null,"seconds":3.165,"steps":[{"line":22,"step":"open /compose","started":0.0001388159998896299,"seconds":0.11645781600054761,"outcome":"done"},{"line":23,"step":"fill textbox \"To\" with bo@example.com","started":0.2901289290002751,"seconds":0.10609082600058173,"outcome":"done"},{"line":25,"step":"fill textbox \"Subject\" with a","started":0.39647018700088665,"seconds":0.1257250849994307,"outcome":"done"},{"line":27,"step":"fill textbox \"Message\" with Hi","started":0.5223810080005933,"seconds":0.08186288800061448,"outcome":"done"},{"line":29,"step":"click button \"Send\"","started":0.6043006710006011,"seconds":0.9924878530000569,"outcome":"done"}]}');
INSERT INTO "runs" VALUES('828ab82ee35e','rows.results.csv-9c2cb67d#205baafc560bf9194b4ede1787fae736-1','205baafc560bf9194b4ede1787fae736','send-mail','send-mail.yaml','6352f2e19123ab389ca36529ec3f1845','http://127.0.0.1:28025','{"recipient": "bo@example.com", "subject": "twin", "message": "Hi"}','2026-12-30T00:05:39+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"retryable":false,"proof":"fresh page","outputs":{},"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"send-mail","run":"828ab82ee35e","line":null,"column":null,"page":null,"seconds":1.141,"steps":[{"line":22,"step":"open /compose","started":0.00015665299906686414,"seconds":0.07268222799939394,"outcome":"done"},{"line":23,"step":"fill textbox \"To\" with bo@example.com","started":0.16911534999962896,"seconds":0.09424606999891694,"outcome":"done"},{"line":25,"step":"fill textbox \"Subject\" with twin","started":0.2635914119982772,"seconds":0.18265234700083965,"outcome":"done"},{"line":27,"step":"fill textbox \"Message\" with Hi","started":0.4464190899998357,"seconds":0.18350326200015843,"outcome":"done"},{"line":29,"step":"click button \"Send\"","started":0.6299706039990269,"seconds":0.4846034639995196,"outcome":"done"}]}');
INSERT INTO "runs" VALUES('fb51f44d9d9c','rows.results.csv-9c2cb67d#4d985d03305556402a5066effed0e6af-1','4d985d03305556402a5066effed0e6af','send-mail','send-mail.yaml','6352f2e19123ab389ca36529ec3f1845','http://127.0.0.1:28025','{"recipient": "bo@example.com", "subject": "cut", "message": "Hi"}','2026-12-30T00:05:40+00:00',NULL,NULL);
INSERT INTO "runs" VALUES('c087a261d535','lost','6ad6d4fe6497df8bdf4d3911137e21eb','send-mail','/srv/mail/home/workflows/send-mail/v1.yaml','6352f2e19123ab389ca36529ec3f1845','http://127.0.0.1:28025','{"recipient": "bo@example.com", "subject": "lost", "message": "Hi"}','2026-12-30T00:05:43+00:00','uncertain','{"status":"uncertain","reason":"The write was sent and the site answered 303, but there are 0 of row with \"bo@example.com\" and \"lost\", and 0 before.","cause":"unproved","retryable":false,"proof":null,"outputs":{},"writes":[{"number":1,"what":"send","request":"POST /compose","state":"sent","response":303,"proof":null,"proof_failed":true}],"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"send-mail","run":"c087a261d535","line":29,"column":5,"page":"http://127.0.0.1:28025/sent","seconds":3.349,"steps":[{"line":22,"step":"open /compose","started":0.00012630800119950436,"seconds":0.057621003999884124,"outcome":"done"},{"line":23,"step":"fill textbox \"To\" with bo@example.com","started":0.16797939000025508,"seconds":0.1389294479995442,"outcome":"done"},{"line":25,"step":"fill textbox \"Subject\" with lost","started":0.30774493100034306,"seconds":0.12699986000006902,"outcome":"done"},{"line":27,"step":"fill textbox \"Message\" with Hi","started":0.43549186200107215,"seconds":0.15718998899865255,"outcome":"done"},{"line":29,"step":"click button \"Send\"","started":0.597705539999879,"seconds":1.5176089169999614,"outcome":"stopped"}]}');
INSERT INTO "runs" VALUES('4dab9d056b61','late','6a5d092e4583f6b2c4cfaf60f5bbacec','send-mail','/srv/mail/home/workflows/send-mail/v1.yaml','6352f2e19123ab389ca36529ec3f1845','http://127.0.0.1:28025','{"recipient": "bo@example.com", "subject": "late", "message": "Hi"}','2026-12-30T00:05:49+00:00','uncertain','{"status":"uncertain","reason":"The write was sent and the site answered 303, but there are 0 of row with \"bo@example.com\" and \"late\", and 0 before.","cause":"unproved","retryable":false,"proof":null,"outputs":{},"writes":[{"number":1,"what":"send","request":"POST /compose","state":"sent","response":303,"proof":null,"proof_failed":true}],"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"send-mail","run":"4dab9d056b61","line":29,"column":5,"page":"http://127.0.0.1:28025/sent","seconds":3.543,"steps":[{"line":22,"step":"open /compose","started":0.00014316300075734034,"seconds":0.12057688999993843,"outcome":"done"},{"line":23,"step":"fill textbox \"To\" with bo@example.com","started":0.34189332500136516,"seconds":0.15522529699956067,"outcome":"done"},{"line":25,"step":"fill textbox \"Subject\" with late","started":0.4986455930011289,"seconds":0.1435989059991698,"outcome":"done"},{"line":27,"step":"fill textbox \"Message\" with Hi","started":0.6446431450003729,"seconds":0.1423561530009465,"outcome":"done"},{"line":29,"step":"click button \"Send\"","started":0.7897834169998532,"seconds":1.628594231000534,"outcome":"stopped"}]}');
CREATE TABLE "sightings" (
   "site" TEXT,
   "kind" TEXT,
   "subject" TEXT,
   "fact" TEXT,
   "workflow" TEXT,
   "run" TEXT,
   "at" TEXT
);
INSERT INTO "sightings" VALUES('http://127.0.0.1:28025','start','send-mail','/compose','send-mail','e738c960061d','2026-12-30T00:05:28+00:00');
INSERT INTO "sightings" VALUES('http://127.0.0.1:28025','start','list-contacts','/contacts','list-contacts','77820d9998a0','2026-12-30T00:05:34+00:00');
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
INSERT INTO "versions" VALUES(1,1,1,NULL,0,'send-mail','6352f2e19123ab389ca36529ec3f1845','suspended','http://127.0.0.1:28025','http://127.0.0.1:28025','Send ${recipient} a mail with the subject ${subject} that says ${message}','{"recipient": {"shape": "email", "is_list": false, "choices": [], "example": "ana@example.com"}, "subject": {"shape": "text", "is_list": false, "choices": [], "example": "Lunch"}, "message": {"shape": "speech", "is_list": false, "choices": [], "example": "See you at noon"}}','person','2026-12-30T00:05:20+00:00');
INSERT INTO "versions" VALUES(2,1,0,NULL,0,'list-contacts','9cdd258a573bab394eefbc7293eef16f','validated','http://127.0.0.1:28025','http://127.0.0.1:28025','List all contacts','{}','person','2026-12-30T00:05:30+00:00');
CREATE TABLE "wordings" (
   "version" INTEGER,
   "wording" TEXT,
   "sieve" TEXT,
   "run" TEXT,
   PRIMARY KEY ("version", "wording")
);
INSERT INTO "wordings" VALUES(1,'Send ${recipient} a mail with the subject ${subject} that says ${message}','send%a mail with the subject%that says%',NULL);
INSERT INTO "wordings" VALUES(2,'List all contacts','list all contacts%',NULL);
CREATE TABLE "workflows" (
   "digest" TEXT PRIMARY KEY,
   "text" TEXT
);
INSERT INTO "workflows" VALUES('6352f2e19123ab389ca36529ec3f1845','wellworn: 1
name: send-mail
task: Send ${recipient} a mail with the subject ${subject} that says ${message}
site: http://127.0.0.1:28025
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
INSERT INTO "workflows" VALUES('9cdd258a573bab394eefbc7293eef16f','wellworn: 1
name: list-contacts
task: List all contacts
site: http://127.0.0.1:28025
secrets: [password]
outputs: [contacts]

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
  - open: /contacts
  - read: row
    in: table "Contacts"
    as: contacts
    columns: [Name, Email, Phone, Actions]
    next: link "Next"
    total: paragraph with "${#} contacts"

fingerprints:
  textbox "Username": {name: username, id: username, near: [Password]}
  textbox "Password": {name: password, id: password, near: [Username]}
  button "Log in": {id: login, type: submit}
');
CREATE TABLE "writes" (
   "run" TEXT,
   "number" INTEGER,
   "claim" TEXT,
   "state" TEXT,
   "entry" TEXT,
   PRIMARY KEY ("run", "number")
);
INSERT INTO "writes" VALUES('e738c960061d',1,'e610ed0c453e2d8c7bc6a9a201af3e70','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"step":0,"claim":"e610ed0c453e2d8c7bc6a9a201af3e70","baseline":[0],"page":"http://127.0.0.1:28025/compose","created":null,"values":{"recipient":"bo@example.com","subject":"gate"},"is_last_round":true,"ends_task":true,"at_most_once":true,"caveat":""}');
INSERT INTO "writes" VALUES('c361164249bb',1,'e963931cd35d7675eaf08267443a86a3','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"step":0,"claim":"e963931cd35d7675eaf08267443a86a3","baseline":[0],"page":"http://127.0.0.1:28025/compose","created":null,"values":{"recipient":"bo@example.com","subject":"a"},"is_last_round":true,"ends_task":true,"at_most_once":true,"caveat":""}');
INSERT INTO "writes" VALUES('828ab82ee35e',1,'33c751c2dc6dafe8c1d85d9c7bd9ab6c','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"step":0,"claim":"33c751c2dc6dafe8c1d85d9c7bd9ab6c","baseline":[0],"page":"http://127.0.0.1:28025/compose","created":null,"values":{"recipient":"bo@example.com","subject":"twin"},"is_last_round":true,"ends_task":true,"at_most_once":true,"caveat":""}');
INSERT INTO "writes" VALUES('fb51f44d9d9c',1,'e076d8586cd2375c4ea8899bd03606ea','sent','{"number":1,"what":"send","request":"POST /compose","state":"sent","response":null,"proof":null,"proof_failed":false,"step":0,"claim":"e076d8586cd2375c4ea8899bd03606ea","baseline":[0],"page":"http://127.0.0.1:28025/compose","created":null,"values":{"recipient":"bo@example.com","subject":"cut"},"is_last_round":true,"ends_task":true,"at_most_once":true,"caveat":""}');
INSERT INTO "writes" VALUES('c087a261d535',1,'395bf68adf3a5f864fc31ef2ec967355','sent','{"number":1,"what":"send","request":"POST /compose","state":"sent","response":303,"proof":null,"proof_failed":true,"step":0,"claim":"395bf68adf3a5f864fc31ef2ec967355","baseline":[0],"page":"http://127.0.0.1:28025/compose","created":null,"values":{"recipient":"bo@example.com","subject":"lost"},"is_last_round":true,"ends_task":true,"at_most_once":true,"caveat":""}');
INSERT INTO "writes" VALUES('4dab9d056b61',1,'0d2555b98f265b682bef1d9534f3e0ab','sent','{"number":1,"what":"send","request":"POST /compose","state":"sent","response":303,"proof":null,"proof_failed":true,"step":0,"claim":"0d2555b98f265b682bef1d9534f3e0ab","baseline":[0],"page":"http://127.0.0.1:28025/compose","created":null,"values":{"recipient":"bo@example.com","subject":"late"},"is_last_round":true,"ends_task":true,"at_most_once":true,"caveat":""}');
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
