BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'wellworn','runs_and_writes','2027-01-04 14:18:08.152159+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'wellworn','versions_and_their_log','2027-01-04 14:18:08.156650+00:00');
INSERT INTO "_sqlite_migrations" VALUES(3,'wellworn','what_tidy_did','2027-01-04 14:18:08.163718+00:00');
INSERT INTO "_sqlite_migrations" VALUES(4,'wellworn','what_runs_saw','2027-01-04 14:18:08.167738+00:00');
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
INSERT INTO "changes" VALUES(1,1,'2027-01-04T14:18:08+00:00',NULL,'candidate','person','given to the gate','["send-mail.yaml"]');
INSERT INTO "changes" VALUES(2,1,'2027-01-04T14:18:13+00:00','candidate','validated','gate','passed the gate','["with `click button \"Send\"` faked, the proof failed: The write was sent and the site answered 303, but there are 0 of row with \"bo@example.com\" at \"To\" with Subject gate, and 0 before.", "run 5b124a341d9e with the live request: succeeded, proof: fresh page"]');
INSERT INTO "changes" VALUES(3,2,'2027-01-04T14:18:14+00:00',NULL,'candidate','person','given to the gate','["list-contacts.yaml"]');
INSERT INTO "changes" VALUES(4,2,'2027-01-04T14:18:15+00:00','candidate','validated','gate','passed the gate','["run 77f37a73a48f with its values: succeeded, proof: page"]');
INSERT INTO "changes" VALUES(5,1,'2027-01-04T14:18:26+00:00','validated','suspended','run','its proof failed','["run 452c79faf081: The write was sent and the site answered 303, but there are 0 of row with \"bo@example.com\" at \"To\" with Subject lost, and 0 before."]');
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
INSERT INTO "evidence" VALUES('5b124a341d9e',1,'2027-01-04T14:18:13+00:00','proved',1);
INSERT INTO "evidence" VALUES('77f37a73a48f',2,'2027-01-04T14:18:15+00:00','proved',1);
INSERT INTO "evidence" VALUES('ba5dab9f5c03',1,'2027-01-04T14:18:18+00:00','proved',0);
INSERT INTO "evidence" VALUES('958c544b82e9',1,'2027-01-04T14:18:18+00:00','proved',0);
INSERT INTO "evidence" VALUES('c4104d77e25f',1,'2027-01-04T14:18:20+00:00','proved',0);
INSERT INTO "evidence" VALUES('03a17e565cbb',1,'2027-01-04T14:18:21+00:00','proved',0);
INSERT INTO "evidence" VALUES('16312abd4b2e',1,'2027-01-04T14:18:21+00:00','proved',0);
INSERT INTO "evidence" VALUES('a721b2e9eafd',1,'2027-01-04T14:18:21+00:00','proved',0);
INSERT INTO "evidence" VALUES('452c79faf081',1,'2027-01-04T14:18:26+00:00','unproved',0);
INSERT INTO "evidence" VALUES('5b6e846324f5',1,'2027-01-04T14:18:29+00:00','unproved',0);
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
INSERT INTO "runs" VALUES('5b124a341d9e',NULL,'65327aa53416b81c1787b28d6b9b0655','send-mail','send-mail.yaml','d9b52994d489c0ecf0523289045d1fc0','http://127.0.0.1:28027','{"recipient": "bo@example.com", "subject": "gate", "message": "Hi"}','2027-01-04T14:18:12+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"matches":null,"retryable":false,"proof":"fresh page","outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":null,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"send-mail","run":"5b124a341d9e","line":null,"column":null,"page":null,"seconds":0.931,"steps":[{"line":23,"step":"open /compose","started":0.00010071100041386671,"seconds":0.040622296000947244,"outcome":"done"},{"line":16,"step":"fill textbox \"Username\" with demo","started":0.09302611200109823,"seconds":0.020114271999773337,"outcome":"done"},{"line":18,"step":"fill textbox \"Password\" with …","started":0.1134719319998112,"seconds":0.02823417400213657,"outcome":"done"},{"line":20,"step":"click button \"Log in\"","started":0.14205362800203147,"seconds":0.011971405998338014,"outcome":"done"},{"line":24,"step":"fill textbox \"To\" with bo@example.com","started":0.25019002800036105,"seconds":0.015349548000813229,"outcome":"done"},{"line":26,"step":"fill textbox \"Subject\" with gate","started":0.2658734770011506,"seconds":0.10139760200036108,"outcome":"done"},{"line":28,"step":"fill textbox \"Message\" with Hi","started":0.36763802000132273,"seconds":0.05143514199880883,"outcome":"done"},{"line":30,"step":"click button \"Send\"","started":0.419496877999336,"seconds":0.29480899400005,"outcome":"done"}]}');
INSERT INTO "runs" VALUES('77f37a73a48f',NULL,'3a63228f9a2f359b5cbbaf70fa9ad92c','list-contacts','list-contacts.yaml','2043df39de92ddcb99bc4bef9936c8e6','http://127.0.0.1:28027','{}','2027-01-04T14:18:14+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"matches":null,"retryable":false,"proof":"page","outputs":{"contacts":[{"Name":"Ann Lee","Email":"ann.lee@example.com","Phone":"555-0100","Actions":"Edit Delete"},{"Name":"Ann Leeds","Email":"ann.leeds@example.com","Phone":"555-0101","Actions":"Edit Delete"},{"Name":"Ann Moreau","Email":"ann.moreau@example.com","Phone":"555-0102","Actions":"Edit Delete"},{"Name":"Ann Okafor","Email":"ann.okafor@example.com","Phone":"555-0103","Actions":"Edit Delete"},{"Name":"Ann Silva","Email":"ann.silva@example.com","Phone":"555-0104","Actions":"Edit Delete"},{"Name":"Anna Lee","Email":"anna.lee@example.com","Phone":"555-0105","Actions":"Edit Delete"},{"Name":"Anna Leeds","Email":"anna.leeds@example.com","Phone":"555-0106","Actions":"Edit Delete"},{"Name":"Anna Moreau","Email":"anna.moreau@example.com","Phone":"555-0107","Actions":"Edit Delete"},{"Name":"Anna Okafor","Email":"anna.okafor@example.com","Phone":"555-0108","Actions":"Edit Delete"},{"Name":"Anna Silva","Email":"anna.silva@example.com","Phone":"555-0109","Actions":"Edit Delete"},{"Name":"Bruno Lee","Email":"bruno.lee@example.com","Phone":"555-0110","Actions":"Edit Delete"},{"Name":"Bruno Leeds","Email":"bruno.leeds@example.com","Phone":"555-0111","Actions":"Edit Delete"},{"Name":"Bruno Moreau","Email":"bruno.moreau@example.com","Phone":"555-0112","Actions":"Edit Delete"},{"Name":"Bruno Okafor","Email":"bruno.okafor@example.com","Phone":"555-0113","Actions":"Edit Delete"},{"Name":"Bruno Silva","Email":"bruno.silva@example.com","Phone":"555-0114","Actions":"Edit Delete"},{"Name":"Chloe Lee","Email":"chloe.lee@example.com","Phone":"555-0115","Actions":"Edit Delete"},{"Name":"Chloe Leeds","Email":"chloe.leeds@example.com","Phone":"555-0116","Actions":"Edit Delete"},{"Name":"Chloe Moreau","Email":"chloe.moreau@example.com","Phone":"555-0117","Actions":"Edit Delete"},{"Name":"Chloe Okafor","Email":"chloe.okafor@example.com","Phone":"555-0118","Actions":"Edit Delete"},{"Name":"Chloe Silva","Email":"chloe.silva@example.com","Phone":"555-0119","Actions":"Edit Delete"},{"Name":"Dev Lee","Email":"dev.lee@example.com","Phone":"555-0120","Actions":"Edit Delete"},{"Name":"Dev Leeds","Email":"dev.leeds@example.com","Phone":"555-0121","Actions":"Edit Delete"},{"Name":"Dev Moreau","Email":"dev.moreau@example.com","Phone":"555-0122","Actions":"Edit Delete"},{"Name":"Dev Okafor","Email":"dev.okafor@example.com","Phone":"555-0123","Actions":"Edit Delete"},{"Name":"Dev Silva","Email":"dev.silva@example.com","Phone":"555-0124","Actions":"Edit Delete"},{"Name":"Elena Lee","Email":"elena.lee@example.com","Phone":"555-0125","Actions":"Edit Delete"},{"Name":"Elena Leeds","Email":"elena.leeds@example.com","Phone":"555-0126","Actions":"Edit Delete"},{"Name":"Elena Moreau","Email":"elena.moreau@example.com","Phone":"555-0127","Actions":"Edit Delete"},{"Name":"Elena Okafor","Email":"elena.okafor@example.com","Phone":"555-0128","Actions":"Edit Delete"},{"Name":"Elena Silva","Email":"elena.silva@example.com","Phone":"555-0129","Actions":"Edit Delete"},{"Name":"Farid Lee","Email":"farid.lee@example.com","Phone":"555-0130","Actions":"Edit Delete"},{"Name":"Farid Leeds","Email":"farid.leeds@example.com","Phone":"555-0131","Actions":"Edit Delete"},{"Name":"Farid Moreau","Email":"farid.moreau@example.com","Phone":"555-0132","Actions":"Edit Delete"},{"Name":"Farid Okafor","Email":"farid.okafor@example.com","Phone":"555-0133","Actions":"Edit Delete"},{"Name":"Farid Silva","Email":"farid.silva@example.com","Phone":"555-0134","Actions":"Edit Delete"},{"Name":"Grace Lee","Email":"grace.lee@example.com","Phone":"555-0135","Actions":"Edit Delete"},{"Name":"Grace Leeds","Email":"grace.leeds@example.com","Phone":"555-0136","Actions":"Edit Delete"},{"Name":"Grace Moreau","Email":"grace.moreau@example.com","Phone":"555-0137","Actions":"Edit Delete"},{"Name":"Grace Okafor","Email":"grace.okafor@example.com","Phone":"555-0138","Actions":"Edit Delete"},{"Name":"Grace Silva","Email":"grace.silva@example.com","Phone":"555-0139","Actions":"Edit Delete"},{"Name":"Hugo Lee","Email":"hugo.lee@example.com","Phone":"555-0140","Actions":"Edit Delete"},{"Name":"Hugo Leeds","Email":"hugo.leeds@example.com","Phone":"555-0141","Actions":"Edit Delete"},{"Name":"Hugo Moreau","Email":"hugo.moreau@example.com","Phone":"555-0142","Actions":"Edit Delete"},{"Name":"Hugo Okafor","Email":"hugo.okafor@example.com","Phone":"555-0143","Actions":"Edit Delete"},{"Name":"Hugo Silva","Email":"hugo.silva@example.com","Phone":"555-0144","Actions":"Edit Delete"},{"Name":"Imani Lee","Email":"imani.lee@example.com","Phone":"555-0145","Actions":"Edit Delete"},{"Name":"Imani Leeds","Email":"imani.leeds@example.com","Phone":"555-0146","Actions":"Edit Delete"},{"Name":"Imani Moreau","Email":"imani.moreau@example.com","Phone":"555-0147","Actions":"Edit Delete"},{"Name":"Imani Okafor","Email":"imani.okafor@example.com","Phone":"555-0148","Actions":"Edit Delete"},{"Name":"Imani Silva","Email":"imani.silva@example.com","Phone":"555-0149","Actions":"Edit Delete"},{"Name":"Jonas Lee","Email":"jonas.lee@example.com","Phone":"555-0150","Actions":"Edit Delete"},{"Name":"Jonas Leeds","Email":"jonas.leeds@example.com","Phone":"555-0151","Actions":"Edit Delete"},{"Name":"Jonas Moreau","Email":"jonas.moreau@example.com","Phone":"555-0152","Actions":"Edit Delete"},{"Name":"Jonas Okafor","Email":"jonas.okafor@example.com","Phone":"555-0153","Actions":"Edit Delete"},{"Name":"Jonas Silva","Email":"jonas.silva@example.com","Phone":"555-0154","Actions":"Edit Delete"},{"Name":"Keiko Lee","Email":"keiko.lee@example.com","Phone":"555-0155","Actions":"Edit Delete"},{"Name":"Keiko Leeds","Email":"keiko.leeds@example.com","Phone":"555-0156","Actions":"Edit Delete"},{"Name":"Keiko Moreau","Email":"keiko.moreau@example.com","Phone":"555-0157","Actions":"Edit Delete"},{"Name":"Keiko Okafor","Email":"keiko.okafor@example.com","Phone":"555-0158","Actions":"Edit Delete"},{"Name":"Keiko Silva","Email":"keiko.silva@example.com","Phone":"555-0159","Actions":"Edit Delete"}]},"answer":null,"writes":[],"unproved":[],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":null,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"list-contacts","run":"77f37a73a48f","line":null,"column":null,"page":null,"seconds":0.934,"steps":[{"line":20,"step":"open /contacts","started":0.0001259099990420509,"seconds":0.04231880299994373,"outcome":"done"},{"line":13,"step":"fill textbox \"Username\" with demo","started":0.13470324199806782,"seconds":0.05453501600277377,"outcome":"done"},{"line":15,"step":"fill textbox \"Password\" with …","started":0.18968995599789196,"seconds":0.020251068002835382,"outcome":"done"},{"line":17,"step":"click button \"Log in\"","started":0.21030034299838007,"seconds":0.019321392002893845,"outcome":"done"},{"line":21,"step":"read row in table \"Contacts\"","started":0.3573932479994255,"seconds":0.3189620320008544,"outcome":"done"}]}');
INSERT INTO "runs" VALUES('ba5dab9f5c03','rows.results.csv-8a2b85be#d37a31e7080ed9267ba9f750d4abb232-1','d39780c8d3884c3f982215377b31764b','send-mail','send-mail.yaml','d9b52994d489c0ecf0523289045d1fc0','http://127.0.0.1:28027','{"recipient": "bo@example.com", "subject": "a", "message": "Hi"}','2027-01-04T14:18:17+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"matches":null,"retryable":false,"proof":"fresh page","outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":null,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"send-mail","run":"ba5dab9f5c03","line":null,"column":null,"page":null,"seconds":1.243,"steps":[{"line":23,"step":"open /compose","started":0.00022757199985790066,"seconds":0.02189785999871674,"outcome":"done"},{"line":24,"step":"fill textbox \"To\" with bo@example.com","started":0.08389997799895355,"seconds":0.06802371000230778,"outcome":"done"},{"line":26,"step":"fill textbox \"Subject\" with a","started":0.1520174990000669,"seconds":0.028686102999927243,"outcome":"done"},{"line":28,"step":"fill textbox \"Message\" with Hi","started":0.1807926059991587,"seconds":0.043382300002122065,"outcome":"done"},{"line":30,"step":"click button \"Send\"","started":0.22424382900135242,"seconds":0.2227947840001434,"outcome":"done"}]}');
INSERT INTO "runs" VALUES('958c544b82e9','rows.results.csv-8a2b85be#cdf3d38e2a642f805f8911ae9a1a2574-1','eb7edfd34f59b12dfcf32bca33282f6d','send-mail','send-mail.yaml','d9b52994d489c0ecf0523289045d1fc0','http://127.0.0.1:28027','{"recipient": "bo@example.com", "subject": "twin", "message": "Hi"}','2027-01-04T14:18:18+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"matches":null,"retryable":false,"proof":"fresh page","outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":null,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"send-mail","run":"958c544b82e9","line":null,"column":null,"page":null,"seconds":0.214,"steps":[{"line":23,"step":"open /compose","started":0.00005644500197377056,"seconds":0.023520816997915972,"outcome":"done"},{"line":24,"step":"fill textbox \"To\" with bo@example.com","started":0.05225257900019642,"seconds":0.018042551000689855,"outcome":"done"},{"line":26,"step":"fill textbox \"Subject\" with twin","started":0.07036247100040782,"seconds":0.01676949100146885,"outcome":"done"},{"line":28,"step":"fill textbox \"Message\" with Hi","started":0.08720679399993969,"seconds":0.015882908999628853,"outcome":"done"},{"line":30,"step":"click button \"Send\"","started":0.10323360899928957,"seconds":0.10727453600338777,"outcome":"done"}]}');
INSERT INTO "runs" VALUES('5ba0d56cbcc7','rows.results.csv-8a2b85be#1468501091eae013a44490e5d966164c-1','011edfc29afafac2d63a036b512b01e9','send-mail','send-mail.yaml','d9b52994d489c0ecf0523289045d1fc0','http://127.0.0.1:28027','{"recipient": "bo@example.com", "subject": "cut", "message": "Hi"}','2027-01-04T14:18:18+00:00',NULL,NULL);
INSERT INTO "runs" VALUES('c4104d77e25f','direct.results.csv-41fd7641#708cf43e4bd571541f800fc599f92699-1','19a7f91a82b244e52cc72484f49ce499','send-mail','send-mail.yaml','d9b52994d489c0ecf0523289045d1fc0','http://127.0.0.1:28027','{"recipient": "bo@example.com", "subject": "d1", "message": "Hi"}','2027-01-04T14:18:19+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"matches":null,"retryable":false,"proof":"fresh page","outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":"It is not earned yet: 0 of 3 different rows have matched.","fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"send-mail","run":"c4104d77e25f","line":null,"column":null,"page":null,"seconds":1.478,"steps":[{"line":23,"step":"open /compose","started":0.00012782200064975768,"seconds":0.0499638019973645,"outcome":"done"},{"line":24,"step":"fill textbox \"To\" with bo@example.com","started":0.14987694499723148,"seconds":0.05908155300130602,"outcome":"done"},{"line":26,"step":"fill textbox \"Subject\" with d1","started":0.2147579759985092,"seconds":0.04965246500069043,"outcome":"done"},{"line":28,"step":"fill textbox \"Message\" with Hi","started":0.2732071589998668,"seconds":0.045523894998041214,"outcome":"done"},{"line":30,"step":"click button \"Send\"","started":0.32280339899807586,"seconds":0.1948969240002043,"outcome":"done"}]}');
INSERT INTO "runs" VALUES('03a17e565cbb','direct.results.csv-41fd7641#3eb065293c815d19ae6fbfd4e06661e0-1','d60c424d482ccc409d61f5875ffb2888','send-mail','send-mail.yaml','d9b52994d489c0ecf0523289045d1fc0','http://127.0.0.1:28027','{"recipient": "bo@example.com", "subject": "d2", "message": "Hi"}','2027-01-04T14:18:20+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"matches":null,"retryable":false,"proof":"fresh page","outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":"It is not earned yet: 1 of 3 different rows have matched.","fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"send-mail","run":"03a17e565cbb","line":null,"column":null,"page":null,"seconds":0.401,"steps":[{"line":23,"step":"open /compose","started":0.00007731599907856435,"seconds":0.030725646000064444,"outcome":"done"},{"line":24,"step":"fill textbox \"To\" with bo@example.com","started":0.07906457799981581,"seconds":0.06059255099899019,"outcome":"done"},{"line":26,"step":"fill textbox \"Subject\" with d2","started":0.1516163569976925,"seconds":0.04688371700103744,"outcome":"done"},{"line":28,"step":"fill textbox \"Message\" with Hi","started":0.2091360939994047,"seconds":0.02241134200085071,"outcome":"done"},{"line":30,"step":"click button \"Send\"","started":0.23925139299899456,"seconds":0.13733058700017864,"outcome":"done"}]}');
INSERT INTO "runs" VALUES('16312abd4b2e','direct.results.csv-41fd7641#2b3bcc2dec63f7f791aad1bef5f5b86a-1','c9bc2a6fe8e8b0271744742132ac7126','send-mail','send-mail.yaml','d9b52994d489c0ecf0523289045d1fc0','http://127.0.0.1:28027','{"recipient": "bo@example.com", "subject": "d3", "message": "Hi"}','2027-01-04T14:18:21+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"matches":null,"retryable":false,"proof":"fresh page","outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":"It is not earned yet: 2 of 3 different rows have matched.","fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"send-mail","run":"16312abd4b2e","line":null,"column":null,"page":null,"seconds":0.392,"steps":[{"line":23,"step":"open /compose","started":0.00006175199814606458,"seconds":0.017884453998703975,"outcome":"done"},{"line":24,"step":"fill textbox \"To\" with bo@example.com","started":0.09026485499998671,"seconds":0.02403285699983826,"outcome":"done"},{"line":26,"step":"fill textbox \"Subject\" with d3","started":0.12618813500012038,"seconds":0.03129263699884177,"outcome":"done"},{"line":28,"step":"fill textbox \"Message\" with Hi","started":0.16068757699758862,"seconds":0.012645628001337172,"outcome":"done"},{"line":30,"step":"click button \"Send\"","started":0.17556131099991035,"seconds":0.1833023939980194,"outcome":"done"}]}');
INSERT INTO "runs" VALUES('a721b2e9eafd','direct.results.csv-41fd7641#c9791cd8eb91c95b3ee6115a54b12fc1-1','9d568f680a3a84cb610d3f860d0e624f','send-mail','send-mail.yaml','d9b52994d489c0ecf0523289045d1fc0','http://127.0.0.1:28027','{"recipient": "bo@example.com", "subject": "d4", "message": "Hi"}','2027-01-04T14:18:21+00:00','succeeded','{"status":"succeeded","reason":"","cause":null,"matches":null,"retryable":false,"proof":"fresh page","outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"direct","why_browser":null,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"send-mail","run":"a721b2e9eafd","line":null,"column":null,"page":null,"seconds":0.03,"steps":[{"line":23,"step":"open /compose","started":0.000022724998416379094,"seconds":0.00437102200157824,"outcome":"done"},{"line":24,"step":"fill textbox \"To\" with bo@example.com","started":0.0052358619977894705,"seconds":0.0002317180005775299,"outcome":"done"},{"line":26,"step":"fill textbox \"Subject\" with d4","started":0.005477505001181271,"seconds":0.00011116699897684157,"outcome":"done"},{"line":28,"step":"fill textbox \"Message\" with Hi","started":0.005595702001301106,"seconds":0.00009839799895416945,"outcome":"done"},{"line":30,"step":"click button \"Send\"","started":0.005701370999304345,"seconds":0.022985382998740533,"outcome":"done"}]}');
INSERT INTO "runs" VALUES('faddf90ea4e8','direct.results.csv-41fd7641#e668d81120a27cc19610de8af0f8f880-1','5792dff933d2d004cf812f8f144a2e94','send-mail','send-mail.yaml','d9b52994d489c0ecf0523289045d1fc0','http://127.0.0.1:28027','{"recipient": "bo@example.com", "subject": "d5", "message": "Hi"}','2027-01-04T14:18:21+00:00',NULL,NULL);
INSERT INTO "runs" VALUES('f10f01fd3b42','each','301d3db7b3d7ca920509c0dccac05aff','mail-each-contact','mail-each-contact.yaml','3021ed0344c7030b4d27dc09c1ab44fe','http://127.0.0.1:28027','{"sought": "Lee", "subject": "moved"}','2027-01-04T14:18:22+00:00','partial','{"status":"partial","reason":"The site refused the write with 422: Pigeonhole Not accepted The server refused this change. Nothing was saved. Back to the inbox","cause":"refused","matches":null,"retryable":false,"proof":null,"outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false},{"number":2,"what":"send","request":"POST /compose","state":"refused","response":422,"proof":null,"proof_failed":false}],"unproved":[],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":null,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"mail-each-contact","run":"f10f01fd3b42","line":38,"column":9,"page":"http://127.0.0.1:28027/compose","seconds":1.45,"steps":[{"line":21,"step":"open /contacts?q=Lee","started":0.00010615999781293795,"seconds":0.021411800000350922,"outcome":"done"},{"line":22,"step":"read row in table \"Contacts\"","started":0.12010221699893009,"seconds":0.018672637997951824,"outcome":"done"},{"line":31,"step":"open /compose","started":0.1403903509999509,"seconds":0.029131991999747697,"outcome":"done"},{"line":32,"step":"fill textbox \"To\" with ann.lee@example.com","started":0.16994288499699906,"seconds":0.10618759400313138,"outcome":"done"},{"line":34,"step":"fill textbox \"Subject\" with moved","started":0.27653775999715435,"seconds":0.05358780400274554,"outcome":"done"},{"line":36,"step":"fill textbox \"Message\" with Hello Ann Lee","started":0.3305109229986556,"seconds":0.036428118000912946,"outcome":"done"},{"line":38,"step":"click button \"Send\"","started":0.36731589599730796,"seconds":0.21749428499970236,"outcome":"done"},{"line":31,"step":"open /compose","started":0.5857383649999974,"seconds":0.034088574997440446,"outcome":"done"},{"line":32,"step":"fill textbox \"To\" with ann.leeds@example.com","started":0.620201111996721,"seconds":0.052728423001099145,"outcome":"done"},{"line":34,"step":"fill textbox \"Subject\" with moved","started":0.6741984909967869,"seconds":0.02456896000148845,"outcome":"done"},{"line":36,"step":"fill textbox \"Message\" with Hello Ann Leeds","started":0.6991166759980842,"seconds":0.016878063001058763,"outcome":"done"},{"line":38,"step":"click button \"Send\"","started":0.7163288609990559,"seconds":0.11894292600118206,"outcome":"stopped"}]}');
INSERT INTO "runs" VALUES('452c79faf081','lost','5110f3e010758a82eba6986d8594cd53','send-mail','/srv/mail/home/workflows/send-mail/v1.yaml','d9b52994d489c0ecf0523289045d1fc0','http://127.0.0.1:28027','{"recipient": "bo@example.com", "subject": "lost", "message": "Hi"}','2027-01-04T14:18:24+00:00','uncertain','{"status":"uncertain","reason":"The write was sent and the site answered 303, but there are 0 of row with \"bo@example.com\" at \"To\" with Subject lost, and 0 before.","cause":"unproved","matches":null,"retryable":false,"proof":null,"outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"sent","response":303,"proof":null,"proof_failed":true}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":null,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"send-mail","run":"452c79faf081","line":30,"column":5,"page":"http://127.0.0.1:28027/sent","seconds":1.83,"steps":[{"line":23,"step":"open /compose","started":0.00020632000087061897,"seconds":0.027220623000175692,"outcome":"done"},{"line":24,"step":"fill textbox \"To\" with bo@example.com","started":0.08408573800261365,"seconds":0.06524382499992498,"outcome":"done"},{"line":26,"step":"fill textbox \"Subject\" with lost","started":0.1497705350011529,"seconds":0.031267598998965696,"outcome":"done"},{"line":28,"step":"fill textbox \"Message\" with Hi","started":0.18145731399999931,"seconds":0.059780903000500984,"outcome":"done"},{"line":30,"step":"click button \"Send\"","started":0.24164488700262154,"seconds":1.1961307679994206,"outcome":"stopped"}]}');
INSERT INTO "runs" VALUES('5b6e846324f5','late','ca0a51cc9a81f81cf7d3312411c191d1','send-mail','/srv/mail/home/workflows/send-mail/v1.yaml','d9b52994d489c0ecf0523289045d1fc0','http://127.0.0.1:28027','{"recipient": "bo@example.com", "subject": "late", "message": "Hi"}','2027-01-04T14:18:27+00:00','uncertain','{"status":"uncertain","reason":"The write was sent and the site answered 303, but there are 0 of row with \"bo@example.com\" at \"To\" with Subject late, and 0 before.","cause":"unproved","matches":null,"retryable":false,"proof":null,"outputs":{},"answer":null,"writes":[{"number":1,"what":"send","request":"POST /compose","state":"sent","response":303,"proof":null,"proof_failed":true}],"unproved":["message"],"branches":[],"items_done_before":0,"downloads":[],"healed":[],"blocked":[],"at_most_once":true,"way":"browser","why_browser":null,"fallback_required":false,"handed_over":null,"model_calls":0,"model_tokens":0,"candidate":null,"workflow":"send-mail","run":"5b6e846324f5","line":30,"column":5,"page":"http://127.0.0.1:28027/sent","seconds":2.392,"steps":[{"line":23,"step":"open /compose","started":0.00010033100261352956,"seconds":0.045182432997535216,"outcome":"done"},{"line":24,"step":"fill textbox \"To\" with bo@example.com","started":0.1405661440003314,"seconds":0.09609614200235228,"outcome":"done"},{"line":26,"step":"fill textbox \"Subject\" with late","started":0.23710857600235613,"seconds":0.07491160199788283,"outcome":"done"},{"line":28,"step":"fill textbox \"Message\" with Hi","started":0.3124527180007135,"seconds":0.05549303400039207,"outcome":"done"},{"line":30,"step":"click button \"Send\"","started":0.3683255020005163,"seconds":1.3610256680003658,"outcome":"stopped"}]}');
CREATE TABLE "sightings" (
   "site" TEXT,
   "kind" TEXT,
   "subject" TEXT,
   "fact" TEXT,
   "workflow" TEXT,
   "run" TEXT,
   "at" TEXT
);
INSERT INTO "sightings" VALUES('http://127.0.0.1:28027','start','send-mail','/compose','send-mail','5b124a341d9e','2027-01-04T14:18:13+00:00');
INSERT INTO "sightings" VALUES('http://127.0.0.1:28027','start','list-contacts','/contacts','list-contacts','77f37a73a48f','2027-01-04T14:18:15+00:00');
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
INSERT INTO "versions" VALUES(1,1,1,NULL,0,'send-mail','d9b52994d489c0ecf0523289045d1fc0','suspended','http://127.0.0.1:28027','http://127.0.0.1:28027','Send ${recipient} a mail with the subject ${subject} that says ${message}','{"recipient": {"shape": "email", "is_list": false, "choices": [], "example": "ana@example.com"}, "subject": {"shape": "text", "is_list": false, "choices": [], "example": "Lunch"}, "message": {"shape": "speech", "is_list": false, "choices": [], "example": "See you at noon"}}','person','2027-01-04T14:18:08+00:00');
INSERT INTO "versions" VALUES(2,1,0,NULL,0,'list-contacts','2043df39de92ddcb99bc4bef9936c8e6','validated','http://127.0.0.1:28027','http://127.0.0.1:28027','List all contacts','{}','person','2027-01-04T14:18:14+00:00');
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
INSERT INTO "workflows" VALUES('d9b52994d489c0ecf0523289045d1fc0','wellworn: 2
name: send-mail
task: Send ${recipient} a mail with the subject ${subject} that says ${message}
site: http://127.0.0.1:28027
browser: {locale: en-US, timezone: UTC, viewport: "1280x720"}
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
      free: [csrf]

final:
  - load: /sent
    one_more: row with "${recipient}" at "To"
    has: {Subject: ''${subject}''}
    next: css "a[rel~=next]"

background:
  - {request: POST /drafts, why: ''it follows an edit, and a later submit sends the same values''}

fingerprints:
  textbox "Username": {name: username, id: username, near: [Password]}
  textbox "Password": {name: password, id: password, near: [Username]}
  button "Log in": {id: login, type: submit}
  textbox "To": {name: to, id: to, near: [Subject, Message]}
  textbox "Subject": {name: subject, id: subject, near: [To, Message]}
  textbox "Message": {name: body, id: body, near: [To, Subject]}
  button "Send": {id: send, type: submit, near: [Sent, Contacts, Log out, Cancel]}
');
INSERT INTO "workflows" VALUES('2043df39de92ddcb99bc4bef9936c8e6','wellworn: 2
name: list-contacts
task: List all contacts
site: http://127.0.0.1:28027
browser: {locale: en-US, timezone: UTC, viewport: "1280x720"}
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
INSERT INTO "workflows" VALUES('3021ed0344c7030b4d27dc09c1ab44fe','wellworn: 2
name: mail-each-contact
task: Send ${subject} to each contact that is found by ${sought}
site: http://127.0.0.1:28027
parameters:
  sought: {type: string, example: Lee}
  subject: {type: string, example: We have moved}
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
  - open: /contacts?q=${sought}
  - read: row
    in: table "Contacts"
    as: contacts
    columns: [Name, Email]
    next: link "Next"
  - each: contacts
    as: contact
    once_per: ${subject} to ${contact.Email}
    steps:
      - open: /compose
      - fill: textbox "To"
        with: ${contact.Email}
      - fill: textbox "Subject"
        with: ${subject}
      - fill: textbox "Message"
        with: Hello ${contact.Name}
      - click: button "Send"
        irreversible: send
        recheck: [textbox "To", textbox "Subject", textbox "Message"]
        sends:
          request: POST /compose
          fields: {to: ''${contact.Email}'', subject: ''${subject}'', body: ''Hello ${contact.Name}''}
          free: [csrf]
        proof:
          - load: /sent
            one_more: row with "${contact.Email}" at "To"
            has: {Subject: ''${subject}''}

background:
  - POST /drafts
');
CREATE TABLE "writes" (
   "run" TEXT,
   "number" INTEGER,
   "claim" TEXT,
   "state" TEXT,
   "entry" TEXT,
   PRIMARY KEY ("run", "number")
);
INSERT INTO "writes" VALUES('5b124a341d9e',1,'4674e0424d4c36a5e9ed72d6df05c0a5','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"version":2,"write":"POST /compose","claim":"4674e0424d4c36a5e9ed72d6df05c0a5","baseline":[0],"page":"http://127.0.0.1:28027/compose","created":null,"values":{"recipient":"bo@example.com","subject":"gate"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"caveat":""}');
INSERT INTO "writes" VALUES('ba5dab9f5c03',1,'20594e413222f1722cdaa121a3c2eae2','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"version":2,"write":"POST /compose","claim":"20594e413222f1722cdaa121a3c2eae2","baseline":[0],"page":"http://127.0.0.1:28027/compose","created":null,"values":{"recipient":"bo@example.com","subject":"a"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"caveat":""}');
INSERT INTO "writes" VALUES('958c544b82e9',1,'a74125d04b3389cadfcfe136ccbd892d','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"version":2,"write":"POST /compose","claim":"a74125d04b3389cadfcfe136ccbd892d","baseline":[0],"page":"http://127.0.0.1:28027/compose","created":null,"values":{"recipient":"bo@example.com","subject":"twin"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"caveat":""}');
INSERT INTO "writes" VALUES('5ba0d56cbcc7',1,'3c75e9ab678c744e7d408d5da9384fd7','sent','{"number":1,"what":"send","request":"POST /compose","state":"sent","response":null,"proof":null,"proof_failed":false,"version":2,"write":"POST /compose","claim":"3c75e9ab678c744e7d408d5da9384fd7","baseline":[0],"page":"http://127.0.0.1:28027/compose","created":null,"values":{"recipient":"bo@example.com","subject":"cut"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"caveat":""}');
INSERT INTO "writes" VALUES('c4104d77e25f',1,'9f23bfc82cd68d2a7c582b1300ad07be','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"version":2,"write":"POST /compose","claim":"9f23bfc82cd68d2a7c582b1300ad07be","baseline":[0],"page":"http://127.0.0.1:28027/compose","created":null,"values":{"recipient":"bo@example.com","subject":"d1"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"caveat":""}');
INSERT INTO "writes" VALUES('03a17e565cbb',1,'57135c94092f03364670017737a49de1','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"version":2,"write":"POST /compose","claim":"57135c94092f03364670017737a49de1","baseline":[0],"page":"http://127.0.0.1:28027/compose","created":null,"values":{"recipient":"bo@example.com","subject":"d2"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"caveat":""}');
INSERT INTO "writes" VALUES('16312abd4b2e',1,'a390588f2f6ca4326b511e3bec328f09','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"version":2,"write":"POST /compose","claim":"a390588f2f6ca4326b511e3bec328f09","baseline":[0],"page":"http://127.0.0.1:28027/compose","created":null,"values":{"recipient":"bo@example.com","subject":"d3"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"caveat":""}');
INSERT INTO "writes" VALUES('a721b2e9eafd',1,'f740b6a0ddaaf5a7a7026ba6bb0b9579','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"version":2,"write":"POST /compose","claim":"f740b6a0ddaaf5a7a7026ba6bb0b9579","baseline":[0],"page":"http://127.0.0.1:28027/compose","created":null,"values":{"recipient":"bo@example.com","subject":"d4"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"caveat":""}');
INSERT INTO "writes" VALUES('faddf90ea4e8',1,'56941720a03a4d7d52fe5f0cbf08e7c4','sent','{"number":1,"what":"send","request":"POST /compose","state":"sent","response":null,"proof":null,"proof_failed":false,"version":2,"write":"POST /compose","claim":"56941720a03a4d7d52fe5f0cbf08e7c4","baseline":[0],"page":"http://127.0.0.1:28027/compose","created":null,"values":{"recipient":"bo@example.com","subject":"d5"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"caveat":""}');
INSERT INTO "writes" VALUES('f10f01fd3b42',1,'b4d1939b5c0a6f091895731bfc63a1e2','proved','{"number":1,"what":"send","request":"POST /compose","state":"proved","response":303,"proof":"fresh page","proof_failed":false,"version":2,"write":"POST /compose","claim":"b4d1939b5c0a6f091895731bfc63a1e2","baseline":[0],"page":"http://127.0.0.1:28027/compose","created":null,"values":{"subject":"moved","contact.Email":"ann.lee@example.com"},"ids":{},"is_last_round":false,"ends_task":false,"at_most_once":true,"loop_item":"c23311a7fdd1ed12f021726292dfeb5a","caveat":""}');
INSERT INTO "writes" VALUES('f10f01fd3b42',2,'5eda47fc680f0760b46327b39c598bd3','refused','{"number":2,"what":"send","request":"POST /compose","state":"refused","response":422,"proof":null,"proof_failed":false,"version":2,"write":"POST /compose","claim":"5eda47fc680f0760b46327b39c598bd3","baseline":[0],"page":"http://127.0.0.1:28027/compose","created":null,"values":{"subject":"moved","contact.Email":"ann.leeds@example.com"},"ids":{},"is_last_round":false,"ends_task":false,"at_most_once":true,"loop_item":"34469bcfcf6f6eeb901c3e15da121353","caveat":""}');
INSERT INTO "writes" VALUES('452c79faf081',1,'5ae9b71e1962ff73011022e237974982','sent','{"number":1,"what":"send","request":"POST /compose","state":"sent","response":303,"proof":null,"proof_failed":true,"version":2,"write":"POST /compose","claim":"5ae9b71e1962ff73011022e237974982","baseline":[0],"page":"http://127.0.0.1:28027/compose","created":null,"values":{"recipient":"bo@example.com","subject":"lost"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"caveat":""}');
INSERT INTO "writes" VALUES('5b6e846324f5',1,'7d49e4eb9818172c92853d55ed76b755','sent','{"number":1,"what":"send","request":"POST /compose","state":"sent","response":303,"proof":null,"proof_failed":true,"version":2,"write":"POST /compose","claim":"7d49e4eb9818172c92853d55ed76b755","baseline":[0],"page":"http://127.0.0.1:28027/compose","created":null,"values":{"recipient":"bo@example.com","subject":"late"},"ids":{},"is_last_round":true,"ends_task":true,"at_most_once":true,"loop_item":null,"caveat":""}');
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
